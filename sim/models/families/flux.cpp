#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {

Outcome<Workload> build_flux(Config& config, Tape& tape) {
  const Attention attention{.heads = config.size("num_attention_heads", 24),
                            .head_width = config.size("attention_head_dim", 128),
                            .bias = true,
                            .head_norm = Norm::rms_float,
                            .rotary_bytes = float_bytes};
  const double width = attention.heads * attention.head_width;
  const double channels = config.size("in_channels", 64);
  const double patch = config.size("patch_size", 1);
  config.ignore({"axes_dims_rope"});

  SampleRules rules = image_rules("", 128, pipeline_packing);
  rules.usual_channels = config.size("out_channels", channels) == 64;
  const Sample sample = read_sample(config, tape.request(), rules);
  const Tensor packed = tape.start(Family::diffusion_transformer, "x_embedder", sample.tokens, channels);
  tape.unit("embeddings");
  Streams x{.image = scatter_rows(tape, linear(tape, packed, width))};
  Tensor time = embed_step_and_pooled_text(tape, config.size("pooled_projection_dim", 768), width);
  if (config.flag("guidance_embeds", false)) time = add(tape, time, embed_step(tape, width));
  tape.conditioning("time", time);
  const Tensor text = tape.context(read_context(tape.request(), 512), config.size("joint_attention_dim", 4096));
  x.text = scatter_rows(tape, linear(tape, text, width));

  const JointBlock block{.attention = attention, .feed_forward = {.inner_width = 4 * width}};
  const int double_blocks = config.count("num_layers", 19, 0);
  const int single_blocks = config.count("num_single_layers", 38, double_blocks > 0 ? 0 : 1);
  for (int i = 0; i < double_blocks; ++i) {
    x = joint_block(tape, fmt::format("transformer_blocks.{}", i), block, x, time);
  }
  for (int i = 0; i < single_blocks; ++i) {
    x = single_block(tape, fmt::format("single_transformer_blocks.{}", i), block, x, time);
  }
  Outcome<Workload> model =
      finish_with_modulated_head(tape, x.image, time, patch * patch * config.size("out_channels", channels));
  if (model) model->guidance_distilled = true;
  return with_sample(std::move(model), sample, text.rows);
}

}  // namespace bubblesim::models
