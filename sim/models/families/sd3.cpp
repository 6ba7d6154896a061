#include <fmt/core.h>

#include <set>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {

Outcome<Workload> build_sd3(Config& config, Tape& tape) {
  static constexpr Named<Norm> head_norms[] = {
      {"", Norm::none}, {"rms_norm", Norm::rms_mixed}, {"layer_norm", Norm::layer}};
  const Attention attention{.heads = config.size("num_attention_heads", 18),
                            .head_width = config.size("attention_head_dim", 64),
                            .bias = true,
                            .head_norm = config.choice("qk_norm", head_norms, "")};
  const double width = attention.heads * attention.head_width;
  require_width(config, "caption_projection_dim", 1152, width);
  const double patch = config.size("patch_size", 2);
  const double channels = config.size("in_channels", 16);
  const double out_channels = read_out_channels(config, channels, 16);
  // The table of positions is computed, not learned, and is taken to cover the latent.
  config.ignore({"pos_embed_max_size"});

  SampleRules rules = image_rules("sample_size", 128, patch);
  rules.usual_channels = out_channels == 16;
  const Sample sample = read_sample(config, tape.request(), rules);
  Streams x{
      .image = scatter_rows(tape, copy(tape, embed_patches(tape, "pos_embed", sample.latent, channels, patch, width)))};
  const Tensor time =
      tape.conditioning("time", embed_step_and_pooled_text(tape, config.size("pooled_projection_dim", 2048), width));
  const Tensor text = tape.context(read_context(tape.request(), 333), config.size("joint_attention_dim", 4096));
  x.text = scatter_rows(tape, linear(tape, text, width));

  const int blocks = config.count("num_layers", 18);
  const std::vector<int> listed = config.indexes("dual_attention_layers");
  const std::set<int> dual(listed.begin(), listed.end());
  for (int i = 0; i < blocks; ++i) {
    x = joint_block(tape, fmt::format("transformer_blocks.{}", i),
                    {.attention = attention,
                     .feed_forward = {.inner_width = 4 * width},
                     .second_attention = dual.contains(i),
                     .ends_text = i == blocks - 1},
                    x, time);
  }
  return with_sample(finish_with_modulated_head(tape, x.image, time, patch * patch * out_channels), sample, text.rows);
}

}  // namespace bubblesim::models
