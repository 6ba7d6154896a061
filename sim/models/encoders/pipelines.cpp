#include "sim/models/encoders/pipelines.hpp"

#include <algorithm>
#include <string>
#include <string_view>

namespace bubblesim::models {
namespace {

using Known = std::optional<Pipeline>;
using Condition = Pipeline::Condition;
using Float = Pipeline::Float;

constexpr double clip_tokens = shapes::clip_l.positions;
constexpr Pipeline::Prompt clip_image{shapes::clip_h_vision, shapes::clip_h_vision.positions};
/// The instructions that pipelines put before a prompt, and cut from its embedding.
constexpr double hunyuan_video_instruction = 95, qwen_image_instruction = 34;

/// `pipeline` if the config's widths fit it.
Known if_fits(bool fits, const Pipeline& pipeline) { return fits ? Known(pipeline) : std::nullopt; }

bool is_pixels(double channels) { return channels == 1 || channels == colour_channels; }

/// Whether every block attends to a context of `width`.
bool unet_reads(Config& config, double width, double fallback) {
  const std::vector<double> widths = config.sizes("cross_attention_dim", {fallback});
  return std::ranges::all_of(widths, [&](double own) { return own == width; });
}

Known stable_diffusion_pipeline(Config& config, double tokens) {
  const double channels = config.size("in_channels", 4);
  // Editing adds an image's latent, and inpainting a mask as well.
  const bool edits = channels == 8 || channels == 9;
  if ((channels != 4 && !edits) || config.size("out_channels", 4) != 4 || config.has("encoder_hid_dim")) return {};
  const auto reads = [&](double width) { return unet_reads(config, width, 1280); };
  const Condition condition = edits ? Condition::image : Condition::none;
  if (config.word("addition_embed_type") != "text_time") {
    return if_fits(reads(768) || reads(1024),
                   {{{reads(768) ? shapes::clip_l : shapes::clip_h, tokens}}, shapes::kl_4, Float::never, condition});
  }
  if (reads(1280)) return Pipeline{{{shapes::clip_g, tokens}}, shapes::kl_4, Float::always, condition};
  return if_fits(reads(2048),
                 {{{shapes::clip_l, tokens}, {shapes::clip_g, tokens}}, shapes::kl_4, Float::always, condition});
}

Known unconditional_pipeline(Config& config, double /*tokens*/) {
  return if_fits(is_pixels(config.size("in_channels", 3)), {});
}

Known stable_video_pipeline(Config& config, double /*tokens*/) {
  return if_fits(config.size("in_channels", 8) == 8 && unet_reads(config, 1024, 1024),
                 {{clip_image}, shapes::temporal, Float::never, Condition::image});
}

Known uvit_pipeline(Config& config, double tokens) {
  const double channels = config.size("in_chans", 3);
  if (tokens == 0) return is_pixels(channels) ? Pipeline{} : if_fits(channels == 4, {{}, shapes::kl_4});
  return if_fits(channels == 4 && config.size("clip_dim", 768) == 768, {{{shapes::clip_l, tokens}}, shapes::kl_4});
}

Known dit_pipeline(Config& config, double /*tokens*/) {
  const double channels = config.size("in_channels", 4);
  return is_pixels(channels) ? Pipeline{} : if_fits(channels == 4, {{}, shapes::kl_4});
}

Known pixart_pipeline(Config& config, double tokens) {
  if (tokens == 0) return dit_pipeline(config, tokens);
  return if_fits(config.size("in_channels", 4) == 4 && config.size("caption_channels", 0) == 4096,
                 {{{shapes::t5_xxl, tokens}}, shapes::kl_4});
}

Known hunyuan_dit_pipeline(Config& config, double tokens) {
  const double bert_tokens = std::min(tokens, config.size("text_len", 77));
  return if_fits(
      config.size("in_channels", 4) == 4 && config.size("cross_attention_dim", 1024) == 1024 &&
          config.size("cross_attention_dim_t5", 2048) == 2048,
      {{{shapes::hunyuan_bert, bert_tokens}, {shapes::mt5_xl, std::max(1.0, tokens - bert_tokens)}}, shapes::kl_4});
}

Known sd3_pipeline(Config& config, double tokens) {
  Pipeline pipeline{
      {{shapes::clip_l_projected, clip_tokens}, {shapes::clip_g, clip_tokens}}, shapes::kl_16, Float::in_training};
  // The pipeline may be loaded without T5, and a context of CLIP's tokens alone says so.
  if (tokens > clip_tokens) pipeline.prompts.push_back({shapes::t5_xxl, tokens - clip_tokens});
  return if_fits(config.size("in_channels", 16) == 16 && config.size("joint_attention_dim", 4096) == 4096 &&
                     config.size("pooled_projection_dim", 2048) == 2048,
                 pipeline);
}

Known flux_pipeline(Config& config, double tokens) {
  const double channels = config.size("in_channels", 64);
  // The Control models add an image's latent, and Fill a mask as well.
  const bool edits = (channels == 128 || channels == 384) && config.size("out_channels", channels) == 64;
  return if_fits((channels == 64 || edits) && config.size("joint_attention_dim", 4096) == 4096 &&
                     config.size("pooled_projection_dim", 768) == 768,
                 {{{shapes::clip_l, clip_tokens}, {shapes::t5_xxl, tokens}},
                  shapes::kl_16,
                  Float::never,
                  edits ? Condition::image : Condition::none});
}

Known flux2_pipeline(Config& config, double tokens) {
  for (const TransformerShape& encoder : {shapes::qwen3_4b, shapes::qwen3_8b, shapes::mistral_small}) {
    // It reads the states of three layers side by side.
    if (config.size("joint_attention_dim", 15360) != 3 * encoder.width) continue;
    return if_fits(config.size("in_channels", 128) == 128, {{{encoder, tokens}}, shapes::kl_32});
  }
  return {};
}

Known qwen_image_pipeline(Config& config, double tokens) {
  return if_fits(config.size("in_channels", 64) == 64 && config.size("joint_attention_dim", 3584) == 3584,
                 {{{shapes::qwen25_vl, tokens + qwen_image_instruction}}, shapes::qwen});
}

Known sana_pipeline(Config& config, double tokens) {
  return if_fits(config.size("in_channels", 32) == 32 && config.size("caption_channels", 2304) == 2304,
                 {{{shapes::gemma2_2b, tokens}}, shapes::dc_ae, Float::in_training});
}

Known lumina2_pipeline(Config& config, double tokens) {
  return if_fits(config.size("in_channels", 16) == 16 && config.size("cap_feat_dim", 1024) == 2304,
                 {{{shapes::gemma2_2b, tokens}}, shapes::kl_16, Float::in_training});
}

Known wan_pipeline(Config& config, double tokens) {
  const double channels = config.size("in_channels", 16), image_width = config.size("image_dim", 0);
  // From an image, the model also reads the latent of a video that is blank after it, and a mask of 4 channels.
  Pipeline pipeline{{{shapes::umt5_xxl, tokens}},
                    channels == 48 ? shapes::wan_22 : shapes::wan_21,
                    Float::always,
                    channels == 36 ? Condition::padded_video : Condition::none};
  if (image_width > 0) pipeline.prompts.push_back(clip_image);
  // The model that is given the last frame as well has a position for the tokens of both.
  if (image_width > 0) pipeline.prompts.back().tokens = config.size("pos_embed_seq_len", clip_image.tokens);
  return if_fits((channels == 16 || channels == 36 || channels == 48) && config.size("text_dim", 4096) == 4096 &&
                     (image_width == 0 || image_width == clip_image.encoder.width),
                 pipeline);
}

Known hunyuan_video_pipeline(Config& config, double tokens) {
  return if_fits(
      config.size("in_channels", 16) == 16 && config.size("text_embed_dim", 4096) == 4096 &&
          config.size("pooled_projection_dim", 768) == 768 && !config.has("image_condition_type"),
      {{{shapes::llava_llama3, tokens + hunyuan_video_instruction}, {shapes::clip_l, clip_tokens}}, shapes::hunyuan});
}

Known cogvideo_pipeline(Config& config, double tokens) {
  const double channels = config.size("in_channels", 16);
  return if_fits((channels == 16 || channels == 32) && config.size("text_embed_dim", 4096) == 4096,
                 {{{shapes::t5_xxl, tokens}},
                  shapes::cogvideo,
                  Float::never,
                  channels == 32 ? Condition::image : Condition::none});
}

struct ClassPipeline {
  std::string_view model_class;
  Known (*find)(Config&, double text_tokens);
};

constexpr ClassPipeline class_pipelines[] = {
    {"UNet2DConditionModel", stable_diffusion_pipeline},
    {"UNet2DModel", unconditional_pipeline},
    {"UNetSpatioTemporalConditionModel", stable_video_pipeline},
    {"UViT", uvit_pipeline},
    {"DiTTransformer2DModel", dit_pipeline},
    {"PixArtTransformer2DModel", pixart_pipeline},
    {"Transformer2DModel", pixart_pipeline},
    {"HunyuanDiT2DModel", hunyuan_dit_pipeline},
    {"SD3Transformer2DModel", sd3_pipeline},
    {"FluxTransformer2DModel", flux_pipeline},
    {"Flux2Transformer2DModel", flux2_pipeline},
    {"QwenImageTransformer2DModel", qwen_image_pipeline},
    {"SanaTransformer2DModel", sana_pipeline},
    {"Lumina2Transformer2DModel", lumina2_pipeline},
    {"WanTransformer3DModel", wan_pipeline},
    {"HunyuanVideoTransformer3DModel", hunyuan_video_pipeline},
    {"CogVideoXTransformer3DModel", cogvideo_pipeline},
};

}  // namespace

std::optional<Pipeline> pipeline_of(Config& config, const Workload& denoiser) {
  if (denoiser.family == Family::language_model) return Pipeline{};
  // Only U-ViT's own configs name no class.
  const std::vector<std::string> architectures = config.words("architectures", {});
  const std::string model_class = config.word("_class_name", architectures.empty() ? "UViT" : architectures.front());
  for (const ClassPipeline& row : class_pipelines) {
    if (row.model_class == model_class) return row.find(config, denoiser.sample.text_tokens);
  }
  return {};
}

}  // namespace bubblesim::models
