#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"
#include "sim/models/parts/heads.hpp"
#include "sim/models/parts/sana_modules.hpp"

namespace bubblesim::models {
namespace {

struct SanaAttentions {
  Attention self, cross;
  Norm head_norm = Norm::none;  ///< Across all heads.
  bool dropout = false;         ///< Of their results.
};

SanaAttentions read_sana_attentions(Config& config) {
  static constexpr Named<Norm> head_norms[] = {
      {"", Norm::none}, {"rms_norm_across_heads", Norm::rms_mixed}, {"layer_norm_across_heads", Norm::layer}};
  return {.self = {.heads = config.size("num_attention_heads", 70),
                   .head_width = config.size("attention_head_dim", 32),
                   .bias = config.flag("attention_bias", false)},
          .cross = {.heads = config.size("num_cross_attention_heads", 20),
                    .head_width = config.size("cross_attention_head_dim", 112),
                    .prefix = "cross ",
                    .bias = true},
          .head_norm = config.choice("qk_norm", head_norms, ""),
          .dropout = read_dropout(config, "dropout")};
}

Tensor add_sana_attentions(Tape& tape, const SanaAttentions& block, Tensor x, const Tensor& vectors,
                           const Tensor& text) {
  const auto output = [&](const Attention& attention, const Tensor& attended) {
    return dropout(tape, project_output(tape, attention, attended, x.width), block.dropout);
  };
  const Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
  Projections heads = normalize_across_heads(tape, block.self, project(tape, block.self, normed), block.head_norm);
  x = add_gated(tape, x, output(block.self, linear_attention(tape, block.self, heads)), vectors);

  heads = normalize_across_heads(tape, block.cross, project(tape, block.cross, x, text), block.head_norm);
  return add(tape, x, output(block.cross, attend(tape, block.cross, heads, false)));
}

}  // namespace

Outcome<Workload> build_sana(Config& config, Tape& tape) {
  const SanaAttentions attentions = read_sana_attentions(config);
  const double width = attentions.self.heads * attentions.self.head_width;
  require_width(config, "cross_attention_dim", 2240, width);
  const double inner_width = read_inner_width(config, width, 2.5);
  const Norm norm = config.flag("norm_elementwise_affine", false) ? Norm::layer : Norm::layer_bare;
  const double channels = config.size("in_channels", 32);
  const double out_channels = read_out_channels(config, channels, 32);
  const double patch = config.size("patch_size", 1);
  const bool guided = config.flag("guidance_embeds", false);
  config.ignore({"norm_eps", "guidance_embeds_scale", "timestep_scale"});

  SampleRules rules = image_rules("sample_size", 32, patch);
  rules.compression.space = 32;
  rules.usual_channels = out_channels == 32;
  const Sample sample = read_sample(config, tape.request(), rules);
  Tensor x = embed_patches(tape, "patch_embed", sample.latent, channels, patch, width);
  if (config.has("interpolation_scale")) x = copy(tape, x);  // Only then are positions added.
  x = scatter_rows(tape, x);
  Tensor time = embed_step(tape, width);
  if (guided) time = add(tape, time, embed_step(tape, width));
  tape.conditioning("time", time);
  const Tensor shared = tape.conditioning("modulation", linear(tape, activate(tape, time), 6 * width));
  const Tensor caption = tape.context(read_context(tape.request(), 300), config.size("caption_channels", 2304));
  const Tensor text = tape.conditioning("text", normalize(tape, mlp(tape, caption, width, width), Norm::rms_mixed));

  const int blocks = config.count("num_layers", 20);
  for (int i = 0; i < blocks; ++i) {
    const std::string path = fmt::format("transformer_blocks.{}", i);
    tape.cut({x}, Boundary::block, path, "attn");
    x = add_sana_attentions(tape, attentions, x, table_modulation(tape, shared, 3, width), text);
    tape.cut({x}, Boundary::continuation, path, "ff");
    const Tensor vectors = table_modulation(tape, shared, 3, width);
    const Tensor normed = modulate(tape, norm_unit(tape, x, norm), vectors);
    x = add_gated(tape, x, convolutional_feed_forward(tape, normed, inner_width, sample.latent.height / patch),
                  vectors);
  }

  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  const Tensor vectors = table_modulation(tape, time, 2, width);
  x = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
  Outcome<Workload> model = tape.finish(copy(tape, linear(tape, x, sample.patch * out_channels)));
  if (model) model->guidance_distilled = guided;
  return with_sample(std::move(model), sample, text.rows);
}

}  // namespace bubblesim::models
