#include "sim/models/encoders/encoders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/units.hpp"
#include "sim/models/encoders/pipelines.hpp"

namespace bubblesim::models {
namespace {

bool autoencoder_in_float(const Pipeline& pipeline, const WorkloadRequest& request) {
  return pipeline.in_float == Pipeline::Float::always ||
         (pipeline.in_float == Pipeline::Float::in_training && !request.inference);
}

/// Both halves are loaded, whichever of them the job runs.
void add_autoencoder(const Pipeline& pipeline, const AutoencoderShape& shape, const WorkloadRequest& request,
                     const Workload& denoiser, std::vector<Encoder>& encoders) {
  const double element_bytes = autoencoder_in_float(pipeline, request) ? sizeof(float) : denoiser.precision_bits / 8.0;
  const SampleSize& sample = denoiser.sample;
  const Extent pixels{colour_channels, 1.0 * sample.frames, 1.0 * sample.height, 1.0 * sample.width};
  const bool conditioned = pipeline.condition != Pipeline::Condition::none;

  ForwardPass encoding(element_bytes);
  if (!request.inference || !conditioned) encode_pixels(encoding, shape, pixels);
  if (conditioned) {
    encode_pixels(encoding, shape, pipeline.condition == Pipeline::Condition::image ? pixels.with_frames(1) : pixels);
  }
  encoders.push_back(encoding.encoder(fmt::format("{} encoder", shape.name), Encoder::Job::encodes_pixels));
  if (request.inference && !conditioned) hold_only(encoders.back());

  ForwardPass decoding(element_bytes);
  decode_pixels(decoding, shape, pixels);
  encoders.push_back(decoding.encoder(fmt::format("{} decoder", shape.name), Encoder::Job::decodes_latent));
  if (!request.inference) hold_only(encoders.back());
}

/// "CLIP ViT-L text, T5-XXL, AutoencoderKL"
std::string module_names(const Pipeline& pipeline, const AutoencoderShape& autoencoder) {
  std::string names;
  for (const Pipeline::Prompt& prompt : pipeline.prompts) names += fmt::format("{}, ", prompt.encoder.name);
  return names + std::string(autoencoder.name);
}

std::string left_out(const Pipeline& pipeline, const std::string& names, const std::vector<Encoder>& encoders) {
  double bytes = 0;
  for (const Encoder& encoder : encoders) bytes += encoder.weight_bytes;
  if (pipeline.prompts.empty()) {
    return fmt::format("The autoencoder ({} of weights) is left out; --encoders resident or step counts it.",
                       format_memory(bytes));
  }
  return fmt::format("The encoders ({}: {} of weights) are left out; --encoders resident or step counts them.", names,
                     format_memory(bytes));
}

/// What the user's own script may do otherwise.
void note_guesses(const Pipeline& pipeline, const AutoencoderShape& autoencoder, const WorkloadRequest& request,
                  Workload& denoiser) {
  std::vector<std::string>& notes = denoiser.assumptions;
  notes.push_back(fmt::format("The encoders are taken to be the published pipeline's ({}){}.",
                              module_names(pipeline, autoencoder),
                              request.weights ? ", and --weights does not shrink them" : ""));
  if (request.encoders != EncoderUse::step) return;
  if (const std::string pieces = optional_pieces(autoencoder); !pieces.empty()) {
    notes.push_back(fmt::format("The autoencoder works {}; otherwise it needs more memory.", pieces));
  }
}

}  // namespace

void hold_only(Encoder& encoder) {
  encoder.ops = {};
  encoder.working_bytes = 0;
}

void add_encoders(Config& config, const WorkloadRequest& request, Workload& denoiser) {
  const std::optional<Pipeline> pipeline = pipeline_of(config, denoiser);
  if (!pipeline || !pipeline->autoencoder) {
    if (request.encoders != EncoderUse::none) {
      throw InputError(request.place_of("encoders"),
                       pipeline ? "this model has no text encoder or autoencoder; drop the option"
                                : "no known pipeline has this model's class, latent channels and text width, so its "
                                  "encoders are not known; drop the option, and leave room for them with --reserve");
    }
    if (!pipeline) {
      denoiser.assumptions.emplace_back(
          "Any text encoder and autoencoder are left out; --encoders does not know which go with this model.");
    }
    return;
  }

  const AutoencoderShape& autoencoder = *pipeline->autoencoder;
  std::vector<Encoder> encoders;
  for (const Pipeline::Prompt& prompt : pipeline->prompts) {
    encoders.push_back(transformer_encoder(prompt.encoder, prompt.tokens, denoiser.precision_bits / 8.0));
  }
  add_autoencoder(*pipeline, autoencoder, request, denoiser, encoders);

  if (request.encoders == EncoderUse::none) {
    denoiser.assumptions.push_back(left_out(*pipeline, module_names(*pipeline, autoencoder), encoders));
    return;
  }
  if (request.encoders == EncoderUse::resident) std::ranges::for_each(encoders, hold_only);
  note_guesses(*pipeline, autoencoder, request, denoiser);
  denoiser.encoders = std::move(encoders);
}

}  // namespace bubblesim::models
