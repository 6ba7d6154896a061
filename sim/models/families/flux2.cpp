#include <fmt/core.h>

#include <cmath>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {
namespace {

Tensor embed_flux2_number(Tape& tape, double frequencies, double width) {
  const Tensor inner = linear(tape, sinusoids(tape, frequencies), width, {.bias = false});
  return linear(tape, activate(tape, inner), width, {.bias = false});
}

/// One product makes the queries, keys and values and the feed-forward's two halves, and one projects both results.
/// Both belong to the attention module, so both get its adapters.
Tensor flux2_single_block(Tape& tape, const JointBlock& block, const Tensor& x, const Tensor& vectors) {
  const Attention& attention = block.attention;
  if (std::fmod(attention.heads, tape.tp()) != 0) {
    tape.refuse(fmt::format("tp {} does not divide the model's {} attention heads", tape.tp(), attention.heads));
  }
  const double own_width = share_of(tape, x.width);
  const double own_inner_width = share_of(tape, block.feed_forward.inner_width);
  const Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
  tape.unit("first projection");
  const Tensor all = linear(tape, normed, (3 * own_width + 2 * own_inner_width) * tape.tp(),
                            {.bias = false, .split = Split::columns, .role = LinearRole::attention});

  const Tensor part = all.shaped(all.rows, own_width);
  Projections heads{.value = part};
  tape.unit("prepared query");
  heads.query = normalize(tape, part, attention.head_norm, attention.head_width);
  tape.unit("prepared key");
  heads.key = normalize(tape, part, attention.head_norm, attention.head_width);
  const Tensor attended = attend(tape, attention, rotate(tape, attention, heads, true), true);

  tape.unit("activation");
  const Tensor half = all.shaped(all.rows, own_inner_width);
  const Tensor inner = concat_columns(tape, attended, gate_with(tape, half, half, Activation::smooth));
  tape.unit("second projection");
  return add_gated(tape, x,
                   linear(tape, inner, x.width, {.bias = false, .split = Split::rows, .role = LinearRole::attention}),
                   vectors);
}

/// FLUX.2 klein has no guidance embedding, and comes distilled and as a base model. Only its pipeline says which.
bool is_distilled_klein(Config& config, const WorkloadRequest& request, Sample& sample) {
  if (std::optional<Config> index = pipeline_file(config, "model_index.json"))
    return index->flag("is_distilled", false);
  if (request.inference) {
    sample.assumptions.emplace_back(
        "The config does not say whether this is the distilled model, which needs no guidance, or the base model.");
  }
  return true;
}

}  // namespace

Outcome<Workload> build_flux2(Config& config, Tape& tape) {
  const Attention attention{.heads = config.size("num_attention_heads", 48),
                            .head_width = config.size("attention_head_dim", 128),
                            .output_bias = false,
                            .head_norm = Norm::rms_float,
                            .rotary_bytes = float_bytes};
  const double width = attention.heads * attention.head_width;
  const JointBlock block{
      .attention = attention,
      .feed_forward = {.inner_width = read_inner_width(config, width, 3), .gated = true, .bias = false},
      .shared_vectors = true};
  const double channels = config.size("in_channels", 128);
  const double out_channels = read_out_channels(config, channels, channels);
  const double patch = config.size("patch_size", 1);
  const bool guided = config.flag("guidance_embeds", true);
  config.ignore({"axes_dims_rope", "rope_theta", "eps"});

  SampleRules rules = image_rules("", 128, pipeline_packing);
  rules.usual_channels = out_channels == 128;
  Sample sample = read_sample(config, tape.request(), rules);
  const bool distilled = guided || is_distilled_klein(config, tape.request(), sample);

  const Tensor packed = tape.start(Family::diffusion_transformer, "x_embedder", sample.tokens, channels);
  tape.unit("embeddings");
  Streams streams{.image = scatter_rows(tape, linear(tape, packed, width, {.bias = false}))};
  const Tensor text = tape.context(read_context(tape.request(), 512), config.size("joint_attention_dim", 15360));
  streams.text = scatter_rows(tape, linear(tape, text, width, {.bias = false}));
  const double frequencies = config.size("timestep_guidance_channels", 256);
  Tensor time = embed_flux2_number(tape, frequencies, width);
  if (guided) time = add(tape, time, embed_flux2_number(tape, frequencies, width));
  tape.conditioning("time", time);
  const Tensor double_vectors = tape.conditioning("double modulation", modulation(tape, time, 12, width, false));
  const Tensor single_vectors = tape.conditioning("single modulation", modulation(tape, time, 3, width, false));

  const int double_blocks = config.count("num_layers", 8, 0);
  const int single_blocks = config.count("num_single_layers", 48, double_blocks > 0 ? 0 : 1);
  for (int i = 0; i < double_blocks; ++i) {
    streams = joint_block(tape, fmt::format("transformer_blocks.{}", i), block, streams, double_vectors);
  }
  tape.unit("joined streams");
  Tensor x = concat_rows(tape, streams.text, streams.image);
  for (int i = 0; i < single_blocks; ++i) {
    tape.cut({x}, Boundary::block, fmt::format("single_transformer_blocks.{}", i));
    x = flux2_single_block(tape, block, x, single_vectors);
  }
  Outcome<Workload> model =
      finish_with_modulated_head(tape, x.shaped(streams.image.rows, width), time, patch * patch * out_channels, false);
  if (model) model->guidance_distilled = distilled;
  return with_sample(std::move(model), sample, text.rows);
}

}  // namespace bubblesim::models
