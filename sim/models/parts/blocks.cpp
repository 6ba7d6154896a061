#include "sim/models/parts/blocks.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bubblesim::models {

Tensor feed_forward(Tape& tape, const FeedForward& options, const Tensor& x) {
  const Linear first{.bias = options.bias, .split = Split::columns, .role = LinearRole::feed_forward};
  const double own_width = share_of(tape, options.inner_width);
  tape.unit(options.prefix + "first projection");
  Tensor value;
  Tensor gate;
  if (!options.gated) {
    value = linear(tape, x, options.inner_width, first);
  } else if (options.separate_gate && (!tape.fused() || tape.request().lora_rank > 0)) {
    value = linear(tape, x, options.inner_width, first);
    tape.unit(options.prefix + "gate projection");
    gate = linear(tape, x, options.inner_width, first);
  } else {
    const Tensor both = linear(tape, x, 2 * own_width * tape.tp(), first);
    value = gate = both.shaped(both.rows, own_width);
  }
  tape.unit(options.prefix + "activation");
  if (!options.gated) {
    value = activate(tape, value, options.activation);
  } else if (options.float_gate && !tape.fused()) {
    const Tensor wide = activate(tape, cast(tape, gate, float_bytes), options.activation);
    value = multiply(tape, value, cast(tape, wide, gate.element_bytes));
  } else {
    value = gate_with(tape, value, gate, options.activation);
  }
  value = dropout(tape, value, options.dropout);
  tape.unit(options.prefix + "second projection");
  return linear(tape, value, x.width, {.bias = options.bias, .split = Split::rows, .role = LinearRole::feed_forward});
}

FeedForward read_feed_forward(Config& config, const std::string& fallback, double inner_width) {
  struct Kind {
    Activation activation;
    bool gated;
  };
  static constexpr Named<Kind> kinds[] = {
      {"gelu", {Activation::smooth, false}},        {"gelu-approximate", {Activation::smooth, false}},
      {"linear-silu", {Activation::smooth, false}}, {"geglu-approximate", {Activation::gelu_sigmoid, false}},
      {"geglu", {Activation::smooth, true}},        {"swiglu", {Activation::smooth, true}},
  };
  const Kind kind = config.choice("activation_fn", kinds, fallback);
  return {.inner_width = inner_width, .activation = kind.activation, .gated = kind.gated};
}

Tensor norm_unit(Tape& tape, const Tensor& x, Norm norm, const std::string& prefix) {
  tape.unit(prefix + "norm");
  return normalize(tape, x, norm);
}

Tensor sinusoids(Tape& tape, double width, double rows) {
  // The frequencies take four kernels; their product with the step, sine, cosine, joining and conversion, six more.
  return pointwise(tape, {}, {rows, width, tape.element_bytes()}, {.kernels = tape.fused() ? 1 : 10});
}

Tensor mlp(Tape& tape, const Tensor& x, double inner_width, double width, Activation activation) {
  return linear(tape, activate(tape, linear(tape, x, inner_width), activation), width);
}

Tensor embed_step(Tape& tape, double width) { return mlp(tape, sinusoids(tape, step_frequencies), width, width); }

Tensor modulation(Tape& tape, const Tensor& time, double count, double width, bool bias) {
  tape.unit("modulation");
  const Tensor share = linear(tape, activate(tape, time), count * width, {.bias = bias, .split = Split::columns});
  if (tape.tp() == 1) return share;
  const Tensor whole = pointwise(tape, {share}, share.shaped(share.rows, count * width));
  tape.layer().collectives.push_back({Collective::all_gather, whole.bytes()});
  return whole;
}

Tensor table_modulation(Tape& tape, const Tensor& shared, double count, double width) {
  tape.unit("modulation");
  return add_weights(tape, shared.shaped(shared.rows, count * width), count * width);
}

Tensor add_gated(Tape& tape, const Tensor& x, const Tensor& branch, const Tensor& modulation) {
  return add(tape, x, multiply(tape, branch, modulation.shaped(modulation.rows, x.width)));
}

Tensor add_modulated_feed_forward(Tape& tape, const FeedForward& options, const Tensor& x, Norm norm,
                                  const Tensor& modulation) {
  const Tensor normed = modulate(tape, norm_unit(tape, x, norm), modulation);
  return add_gated(tape, x, feed_forward(tape, options, normed), modulation);
}

Tensor merge_skip(Tape& tape, const Tensor& x, const Tensor& skip, Norm norm) {
  tape.unit("joined skip");
  const Tensor joined = normalize(tape, concat_columns(tape, x, tape.skip(skip)), norm);
  tape.unit("skip projection");
  return linear(tape, joined, x.width);
}

Tensor embed_patches(Tape& tape, const std::string& module, const Latent& latent, double channels, double patch,
                     double width) {
  const double height = latent.height;
  const Image image{tape.start(Family::diffusion_transformer, module, height * latent.width, channels), height,
                    static_cast<double>(latent.width)};
  tape.unit("embeddings");
  return convolve(tape, image, width, {.kernel = patch, .stride = patch, .padding = 0}).tensor;
}

Tensor embed_video_patches(Tape& tape, const std::string& module, double tokens, double patch_values, double width,
                           bool bias) {
  // Patches do not overlap, so this is a 1 × 1 convolution of them.
  const Image patches{tape.start(Family::diffusion_transformer, module, tokens, patch_values), tokens, 1};
  tape.unit("embeddings");
  return convolve(tape, patches, width, {.kernel = 1, .bias = bias}).tensor;
}

Outcome<Workload> finish_with_modulated_head(Tape& tape, const Tensor& x, const Tensor& time, double width, bool bias) {
  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  const Tensor shift_and_scale = modulation(tape, time, 2, x.width, bias);
  const Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), shift_and_scale);
  return tape.finish(copy(tape, linear(tape, normed, width, {.bias = bias})));
}

bool read_dropout(Config& config, const std::string& key, double fallback) {
  return config.number(key, fallback, 0, 1) > 0;
}

double read_inner_width(Config& config, double width, double ratio) {
  const double inner = std::floor(width * config.number("mlp_ratio", ratio, 0, 1024));
  if (inner < 1) config.fail("mlp_ratio", "leaves the feed-forward no width; raise it");
  return inner;
}

double read_out_channels(Config& config, double in_channels, double fallback) {
  return config.size("out_channels", config.is_null("out_channels") ? in_channels : fallback);
}

void require_width(Config& config, const std::string& key, double fallback, double width) {
  const double given = config.size(key, fallback);
  if (given == width) return;
  config.fail(
      key, fmt::format("{} differs from num_attention_heads × attention_head_dim; add --set {}={}", given, key, width));
}

void require_multiple(const Config& config, const std::string& key, double width, double parts,
                      const std::string& parts_key) {
  if (std::fmod(width, parts) == 0) return;
  config.fail(key, fmt::format("{} is not a multiple of {} ({}); change one of them", width, parts_key, parts));
}

}  // namespace bubblesim::models
