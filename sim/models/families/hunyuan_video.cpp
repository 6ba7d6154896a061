#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {
namespace {

/// A small transformer over the text alone, gated by the time step and the text's mean. It lies in layer 0.
Tensor refine_hunyuan_text(Config& config, Tape& tape, const Attention& joint, const Tensor& text) {
  const double width = joint.heads * joint.head_width;
  const Tensor mean = pointwise(tape, {text}, text.shaped(1, text.width), {.kernels = tape.fused() ? 1 : 5});
  const Tensor step = embed_step(tape, width);
  const Tensor time = add(tape, step, mlp(tape, mean, width, width));
  Tensor x = scatter_rows(tape, linear(tape, text, width));

  const Attention attention{.heads = joint.heads, .head_width = joint.head_width, .bias = true, .over_space = false};
  const int blocks = config.count("num_refiner_layers", 2, 0);
  for (int i = 0; i < blocks; ++i) {
    const Tensor gates = modulation(tape, time, 2, width);
    x = add_gated(tape, x, attention_module(tape, attention, norm_unit(tape, x, Norm::layer)), gates);
    x = add_gated(tape, x, feed_forward(tape, {.inner_width = 4 * width}, norm_unit(tape, x, Norm::layer)), gates);
  }
  return x;
}

/// With `token_replace`, the first frame is the given image, and a second row holds its time step of zero.
Tensor embed_hunyuan_video_time(Config& config, Tape& tape, bool guided, double width) {
  const bool replaces =
      config.one_of("image_condition_type", {"", "latent_concat", "token_replace"}) == "token_replace";
  const Tensor step = mlp(tape, sinusoids(tape, step_frequencies, replaces ? 2 : 1), width, width);
  const Tensor time =
      add(tape, step, mlp(tape, tape.input(1, config.size("pooled_projection_dim", 768)), width, width));
  return guided ? add(tape, time, embed_step(tape, width)) : time;
}

}  // namespace

Outcome<Workload> build_hunyuan_video(Config& config, Tape& tape) {
  static constexpr Named<Norm> head_norms[] = {{"rms_norm", Norm::rms_mixed}, {"layer_norm", Norm::layer}};
  const Attention attention{
      .heads = config.size("num_attention_heads", 24),
      .head_width = config.size("attention_head_dim", 128),
      .bias = true,
      .head_norm = config.is_null("qk_norm") ? Norm::none : config.choice("qk_norm", head_norms, "rms_norm"),
      .rotary_bytes = float_bytes};
  const double width = attention.heads * attention.head_width;
  const JointBlock block{.attention = attention,
                         .feed_forward = {.inner_width = read_inner_width(config, width)},
                         .rejoins_streams = true};
  const double channels = config.size("in_channels", 16);
  const double out_channels = read_out_channels(config, channels, 16);
  const double patch = config.size("patch_size", 2);
  const bool guided = config.flag("guidance_embeds", true);
  config.ignore({"rope_theta", "rope_axes_dim"});

  const Sample sample = read_sample(config, tape.request(),
                                    {.latent = Latent{90, 160},
                                     .frames = 129,
                                     .compression = {.space = 8, .time = 4},
                                     .usual_channels = out_channels == 16,
                                     .patch_height = patch,
                                     .patch_width = patch,
                                     .patch_frames = config.size("patch_size_t", 1)});
  Streams x{.image = scatter_rows(
                tape, embed_video_patches(tape, "x_embedder", sample.tokens, sample.patch * channels, width))};
  const Tensor time = tape.conditioning("time", embed_hunyuan_video_time(config, tape, guided, width));
  const Tensor text = tape.context(read_context(tape.request(), 256), config.size("text_embed_dim", 4096));
  x.text = refine_hunyuan_text(config, tape, attention, text);

  const int double_blocks = config.count("num_layers", 20, 0);
  const int single_blocks = config.count("num_single_layers", 40, double_blocks > 0 ? 0 : 1);
  for (int i = 0; i < double_blocks; ++i)
    x = joint_block(tape, fmt::format("transformer_blocks.{}", i), block, x, time);
  for (int i = 0; i < single_blocks; ++i) {
    x = single_block(tape, fmt::format("single_transformer_blocks.{}", i), block, x, time);
  }
  Outcome<Workload> model =
      finish_with_modulated_head(tape, x.image, time.shaped(1, width), sample.patch * out_channels);
  if (model) model->guidance_distilled = guided;
  return with_sample(std::move(model), sample, text.rows);
}

}  // namespace bubblesim::models
