#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"
#include "sim/models/parts/unet.hpp"

namespace bubblesim::models {
namespace {

Sample read_cogvideox_sample(Config& config, const WorkloadRequest& request, double out_channels) {
  const double patch = config.size("patch_size", 2);
  return read_sample(config, request,
                     {.size_keys = {"sample_height", "sample_width"},
                      .latent = Latent{60, 90},
                      .frames = config.count("sample_frames", 49),
                      .compression = {.space = 8, .time = config.count("temporal_compression_ratio", 4)},
                      .usual_channels = out_channels == 16,
                      .patch_height = patch,
                      .patch_width = patch,
                      .patch_frames = config.size("patch_size_t", 1),
                      .pads_frames = true});
}

/// Whether a table of positions is added to the tokens. Refuses a sample that the table does not suit.
bool adds_cogvideox_positions(Config& config, const WorkloadRequest& request, const Sample& sample, bool rotary) {
  const bool learned = config.flag("use_learned_positional_embeddings", false);
  if (learned && !rotary) {
    config.fail("use_learned_positional_embeddings", "needs use_rotary_positional_embeddings; change one of them");
  }
  const double height = config.size("sample_height", 60);
  const double width = config.size("sample_width", 90);
  if (learned && (sample.latent.height != height || sample.latent.width != width)) {
    const int scale = sample.size.height / sample.latent.height;
    throw InputError(size_place(config, request, "sample_height"),
                     fmt::format("this model has learned its positions for one size; give --resolution {}x{}",
                                 height * scale, width * scale));
  }
  if (rotary && !learned) return false;
  const double text_positions = config.size("max_text_seq_length", 226);
  if (read_context(request, text_positions) != text_positions) {
    throw InputError(request.place_of("context"),
                     fmt::format("this model's table of positions is for {} text tokens; give that, or change it with "
                                 "--set max_text_seq_length=N",
                                 text_positions));
  }
  return true;
}

Tensor embed_cogvideox_patches(Config& config, Tape& tape, const Sample& sample, double values, double width) {
  const bool bias = config.flag("patch_bias", true);
  if (!config.has("patch_size_t")) return embed_video_patches(tape, "patch_embed", sample.tokens, values, width, bias);
  // Version 1.5 has a linear layer, with a bias whatever the key says.
  const Tensor latent = tape.start(Family::diffusion_transformer, "patch_embed", sample.tokens, values);
  tape.unit("embeddings");
  return linear(tape, copy(tape, latent), width);
}

Tensor embed_cogvideox_time(Config& config, Tape& tape, double width) {
  const double time_width = config.size("time_embed_dim", 512);
  const Activation activation = read_unet_activation(config, "timestep_activation_fn");
  const Tensor time = mlp(tape, sinusoids(tape, width), time_width, time_width, activation);
  if (!config.has("ofs_embed_dim")) return time;
  if (config.size("ofs_embed_dim") != time_width) {
    config.fail("ofs_embed_dim", fmt::format("differs from time_embed_dim; set it to {} or null", time_width));
  }
  return add(tape, time, mlp(tape, sinusoids(tape, time_width), time_width, time_width, activation));
}

}  // namespace

Outcome<Workload> build_cogvideox(Config& config, Tape& tape) {
  const bool rotary = config.flag("use_rotary_positional_embeddings", false);
  const Attention attention{.heads = config.size("num_attention_heads", 30),
                            .head_width = config.size("attention_head_dim", 64),
                            .bias = config.flag("attention_bias", true),
                            .head_norm = Norm::layer,
                            .rotary_bytes = rotary ? float_bytes : 0};
  const double width = attention.heads * attention.head_width;
  FeedForward feed = read_feed_forward(config, "gelu-approximate", 4 * width);
  feed.dropout = read_dropout(config, "dropout");
  const Norm norm = config.flag("norm_elementwise_affine", true) ? Norm::layer : Norm::layer_bare;
  const double channels = config.size("in_channels", 16);
  const double out_channels = config.size("out_channels", 16);
  config.ignore(
      {"flip_sin_to_cos", "freq_shift", "norm_eps", "spatial_interpolation_scale", "temporal_interpolation_scale"});

  const Sample sample = read_cogvideox_sample(config, tape.request(), out_channels);
  const Tensor video = embed_cogvideox_patches(config, tape, sample, sample.patch * channels, width);
  const Tensor text = tape.context(read_context(tape.request(), config.size("max_text_seq_length", 226)),
                                   config.size("text_embed_dim", 4096));
  // Text and video share every weight, and differ only in their shifts, scales and gates.
  Tensor x = concat_rows(tape, video, linear(tape, text, width));
  if (adds_cogvideox_positions(config, tape.request(), sample, rotary)) x = copy(tape, x);
  x = scatter_rows(tape, dropout(tape, x, feed.dropout));
  const Tensor time = tape.conditioning("time", embed_cogvideox_time(config, tape, width));

  const auto joined_input = [&](const Tensor& vectors) {
    const Tensor normed = modulate(tape, norm_unit(tape, x, norm), vectors);
    return tape.fused() ? normed : copy(tape, normed);
  };
  const int blocks = config.count("num_layers", 30);
  for (int i = 0; i < blocks; ++i) {
    const std::string path = fmt::format("transformer_blocks.{}", i);
    tape.cut({x}, Boundary::block, path, "attn");
    Tensor vectors = modulation(tape, time, 6, width);
    x = add_gated(tape, x, attention_module(tape, attention, joined_input(vectors)), vectors);
    tape.cut({x}, Boundary::continuation, path, "ff");
    vectors = modulation(tape, time, 6, width);
    x = add_gated(tape, x, dropout(tape, feed_forward(tape, feed, joined_input(vectors)), feed.dropout), vectors);
  }

  x = x.shaped(x.scattered ? video.rows / tape.tp() : video.rows, width);
  tape.cut({x}, Boundary::outside_blocks, "norm_final");
  const Tensor vectors = modulation(tape, time, 2, width);
  x = modulate(tape, normalize(tape, norm_unit(tape, x, norm), norm), vectors);
  return with_sample(tape.finish(copy(tape, linear(tape, x, sample.patch * out_channels))), sample, text.rows);
}

}  // namespace bubblesim::models
