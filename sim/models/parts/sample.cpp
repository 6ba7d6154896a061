#include "sim/models/parts/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/core/text.hpp"

namespace bubblesim::models {
namespace {

/// A preset's size in pixels, where its class has no key for one. Diffusers skips keys that start with an underscore.
constexpr const char* preset_resolution_key = "_resolution";

/// The nearest numbers to `given` among `first`, `first + step`, …, as "a" or "a or b".
std::string nearest_steps(double given, double first, double step) {
  if (given < first) return fmt::format("{}", first);
  const double below = given - std::fmod(given - first, step);
  return fmt::format("{} or {}", below, below + step);
}

/// `sides` are in units of which `scale` make one cell of the latent.
Latent latent_of(const std::vector<double>& sides, int scale, const SampleRules& rules, const Place& place) {
  if (sides.size() > 2) throw InputError(place, "give one side, or a height and a width");
  const auto cells = [&](double side, double patch) {
    const double most = 1.0 * max_latent_side * scale;
    if (side < 1 || side > most) throw InputError(place, fmt::format("give sides from 1 to {}", most));
    const double step = patch * scale;
    if (std::fmod(side, step) != 0) {
      throw InputError(place, fmt::format("a side of {} does not divide into this model's patches; give a multiple of "
                                          "{}, such as {}",
                                          side, step, nearest_steps(side, step, step)));
    }
    return static_cast<int>(side / scale);
  };
  return {cells(sides.front(), rules.patch_height), cells(sides.back(), rules.patch_width)};
}

std::vector<double> sides_of(const Latent& size) { return {1.0 * size.height, 1.0 * size.width}; }

Latent read_latent(Config& config, const WorkloadRequest& request, const SampleRules& rules, int scale) {
  std::vector<double> sides = rules.latent ? sides_of(*rules.latent) : std::vector<double>();
  if (rules.size_keys.size() == 1) sides = config.sizes(rules.size_keys[0], sides);
  if (rules.size_keys.size() == 2) {
    sides = {config.size(rules.size_keys[0], sides.at(0)), config.size(rules.size_keys[1], sides.at(1))};
  }
  const Place place = size_place(config, request, rules.size_keys.empty() ? "" : rules.size_keys.front());
  if (request.latent && request.resolution) {
    throw InputError(place, "--latent gives the size too; drop one of them");
  }
  if (request.resolution) return latent_of(sides_of(*request.resolution), scale, rules, place);
  if (request.latent) return latent_of(sides_of(*request.latent), 1, rules, place);
  if (rules.size_keys.empty() && config.has(preset_resolution_key)) {
    return latent_of(config.sizes(preset_resolution_key, {}), scale, rules, config.place(preset_resolution_key));
  }
  if (sides.empty()) throw InputError(place, "the config gives no size; add the key, or give --resolution or --latent");
  return latent_of(sides, 1, rules, place);
}

/// A video's autoencoder keeps the first frame apart, and makes one frame of every `compression` after it.
double latent_frames_of(int frames, int compression, const SampleRules& rules, const Place& place) {
  if (frames < 1 || frames > max_frames) throw InputError(place, fmt::format("give from 1 to {} frames", max_frames));
  const double patch = rules.pads_frames ? 1 : rules.patch_frames;
  const double first = (patch - 1) * compression + 1;
  const double step = patch * compression;
  if (frames < first || std::fmod(frames - first, step) != 0) {
    throw InputError(place, fmt::format("this model takes {} k + {} frames, not {}; give {}", step, first, frames,
                                        nearest_steps(frames, first, step)));
  }
  return std::ceil(((frames - 1.0) / compression + 1) / rules.patch_frames) * rules.patch_frames;
}

}  // namespace

SampleRules image_rules(const std::string& key, std::optional<int> side, double patch) {
  SampleRules rules{.patch_height = patch, .patch_width = patch};
  if (!key.empty()) rules.size_keys = {key};
  if (side) rules.latent = {*side, *side};
  return rules;
}

void require_positions(const Config& config, const std::string& key, double patches, double positions) {
  if (patches <= positions) return;
  config.fail(key, fmt::format("the sample is {} patches long, but the model has {} positions; give a smaller sample, "
                               "or raise this",
                               patches, positions));
}

Place size_place(const Config& config, const WorkloadRequest& request, const std::string& key) {
  if (request.resolution) return request.place_of("resolution");
  return request.latent ? request.place_of("latent") : config.place(key);
}

Sample read_sample(Config& config, const WorkloadRequest& request, const SampleRules& rules) {
  const std::optional<Compression> own = pipeline_compression(config, rules.compression);
  const int scale = own.value_or(rules.compression).space;
  const bool video = rules.compression.time > 1;
  const int frames = request.frames.value_or(rules.frames);

  Sample sample{.latent = read_latent(config, request, rules, scale)};
  sample.latent_frames =
      latent_frames_of(frames, video ? own.value_or(rules.compression).time : 1, rules, request.place_of("frames"));
  sample.patch = rules.patch_height * rules.patch_width * rules.patch_frames;
  sample.tokens = sample.latent.height / rules.patch_height * (sample.latent.width / rules.patch_width) *
                  (sample.latent_frames / rules.patch_frames);
  if (std::int64_t{scale} * std::max(sample.latent.height, sample.latent.width) > max_model_dimension) {
    throw InputError(size_place(config, request, ""),
                     fmt::format("a side is over the limit of {} pixels; give a smaller size", max_model_dimension));
  }
  sample.size = {.height = sample.latent.height * scale, .width = sample.latent.width * scale, .frames = frames};

  if (request.resolution && !own && !rules.usual_channels) {
    sample.assumptions.push_back(
        fmt::format("The config does not say which autoencoder it goes with, so {} × {} pixels are taken to be a "
                    "latent of {} × {}; "
                    "give the pipeline's folder or --latent to be sure.",
                    sample.size.height, sample.size.width, sample.latent.height, sample.latent.width));
  }
  if (video && (!request.frames || (!request.resolution && !request.latent))) {
    sample.assumptions.push_back(
        fmt::format("A sample is taken to be {} of {} × {} pixels; --frames and --resolution set that.",
                    counted(frames, "frame"), sample.size.height, sample.size.width));
  }
  return sample;
}

Outcome<Workload> with_sample(Outcome<Workload> model, const Sample& sample, double text_tokens) {
  if (!model) return model;
  model->sample = sample.size;
  model->sample.text_tokens = static_cast<int>(text_tokens);
  model->assumptions.insert(model->assumptions.end(), sample.assumptions.begin(), sample.assumptions.end());
  return model;
}

double read_context(const WorkloadRequest& request, double fallback) {
  if (request.context && *request.context < 1) {
    throw InputError(request.place_of("context"), "this model needs at least 1 token; give more");
  }
  return request.context ? *request.context : fallback;
}

void reject_context(const WorkloadRequest& request) {
  if (request.context.value_or(0) == 0) return;
  throw InputError(request.place_of("context"), "this model reads no text; drop the option");
}

}  // namespace bubblesim::models
