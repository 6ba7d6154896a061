#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {

Outcome<Workload> build_qwen_image(Config& config, Tape& tape) {
  const Attention attention{.heads = config.size("num_attention_heads", 24),
                            .head_width = config.size("attention_head_dim", 128),
                            .bias = true,
                            .head_norm = Norm::rms_mixed};
  const double width = attention.heads * attention.head_width;
  const JointBlock block{.attention = attention,
                         .feed_forward = {.inner_width = 4 * width},
                         .complex_rotation = true,
                         .vectors_per_token = config.flag("zero_cond_t", false)};
  const double channels = config.size("in_channels", 64);
  const double out_channels = read_out_channels(config, channels, 16);
  const double patch = config.size("patch_size", 2);
  config.require_off("use_layer3d_rope");
  // The class has no weights for guidance or for a pooled text.
  config.ignore({"axes_dims_rope", "guidance_embeds", "pooled_projection_dim"});

  SampleRules rules = image_rules("", 128, pipeline_packing);
  rules.usual_channels = out_channels == 16;
  Sample sample = read_sample(config, tape.request(), rules);
  if (block.vectors_per_token) sample.assumptions.emplace_back(reference_images_left_out);

  const Tensor packed = tape.start(Family::diffusion_transformer, "img_in", sample.tokens, channels);
  tape.unit("embeddings");
  Streams x{.image = scatter_rows(tape, linear(tape, packed, width))};
  Tensor time = mlp(tape, sinusoids(tape, step_frequencies, block.vectors_per_token ? 2 : 1), width, width);
  if (config.flag("use_additional_t_cond", false)) {
    time = add(tape, time, embedding(tape, tape.input(1, 1, index_bytes), 2, width));
  }
  tape.conditioning("time", time);
  const Tensor text = tape.context(read_context(tape.request(), 512), config.size("joint_attention_dim", 3584));
  x.text = scatter_rows(tape, linear(tape, normalize(tape, text, Norm::rms_mixed), width));

  const int blocks = config.count("num_layers", 60);
  for (int i = 0; i < blocks; ++i) x = joint_block(tape, fmt::format("transformer_blocks.{}", i), block, x, time);
  return with_sample(finish_with_modulated_head(tape, x.image, time.shaped(1, width), patch * patch * out_channels),
                     sample, text.rows);
}

}  // namespace bubblesim::models
