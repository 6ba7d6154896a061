#include <vector>

#include "tests/sim/models/counted_models.hpp"

// The video models, Qwen-Image, Sana, Lumina 2 and DiT. FLUX.2 was counted with the source of diffusers 0.40, and
// adapters with PEFT 0.18.1.
namespace bubblesim::pytorch {
namespace {

std::vector<CountedModel> published_transformers() {
  return {
      {"wan_1_3b", "wan-1.3b", "", {}, {1418996800, 283001787777024, 138823147008}},
      {"wan_14b",
       "wan-14b",
       "",
       {.frames = 81, .resolution = Latent{720, 1280}},
       {14288491584, 6523436592005120, 1226333736576}},
      {"wan_i2v_14b", "wan-i2v-14b", "", {}, {16394878784, 1686376373944320, 559835106928}},
      {"hunyuan_video", "hunyuan-video", "", {}, {12821012544, 12068592207003648, 1174893040768}},
      {"cogvideox_5b", "cogvideox-5b", "", {}, {5570283072, 332197712101376, 102092925408}},
      {"qwen_image", "qwen-image", "", {}, {20430401088, 78303922225152, 47741712896}},
      {"sana", "sana", "", {}, {1604462752, 2966661160960, 3957727280}},
      {"dit_xl", "dit-xl", "", {}, {749826464, 237333676032, 333455336}},
      {"flux_schnell", "flux-schnell", "", {}, {11891178560, 74384632971264, 42127593472}},
      {"flux2_klein", "flux2-klein", "", {}, {9078581248, 75514721075200, 37930721792}},
      {"lumina2", "lumina2", "", {}, {2609769152, 23829123432448, 28914465792}},
  };
}

std::vector<CountedModel> transformer_variants() {
  return {
      {"wan_5b",
       "wan-1.3b",
       "num_layers=3 num_attention_heads=24 ffn_dim=14336 in_channels=48 out_channels=48 expand_timesteps=false",
       {.frames = 17, .resolution = Latent{704, 1280}},
       {581056704, 4707951575040, 3727183808}},
      {"wan_odd",
       "wan-1.3b",
       "num_layers=2 num_attention_heads=5 attention_head_dim=96 ffn_dim=1000 cross_attn_norm=false text_dim=1024 "
       "freq_dim=128 patch_size=[1,4,2]",
       {.context = 77, .frames = 9, .resolution = Latent{256, 320}},
       {8152048, 5898485760, 37314408}},
      {"wan_first_and_last",
       "wan-i2v-14b",
       "num_layers=2 pos_embed_seq_len=514",
       {.frames = 5, .resolution = Latent{256, 256}},
       {1049675072, 917654732800, 630162992}},
      {"wan_lora",
       "wan-i2v-14b",
       "num_layers=3",
       {.frames = 17, .lora_rank = 16, .resolution = Latent{480, 832}},
       {1457770816, 18451382435840, 6042206316}},
      {"hunyuan_video_odd",
       "hunyuan-video",
       "num_layers=1 num_single_layers=3 num_refiner_layers=1 num_attention_heads=6 mlp_ratio=3 guidance_embeds=false "
       "text_embed_dim=2048",
       {.context = 100, .frames = 13, .resolution = Latent{320, 512}},
       {57967680, 214763028480, 419455424}},
      {"hunyuan_video_from_image",
       "hunyuan-video",
       "num_layers=2 num_single_layers=2 image_condition_type=token_replace",
       {.frames = 13, .resolution = Latent{320, 512}},
       {1323560512, 3068177940480, 1983055360}},
      {"cogvideox_2b",
       "cogvideox-5b",
       "num_layers=3 num_attention_heads=30 use_rotary_positional_embeddings=false",
       {.frames = 13},
       {179582400, 2228802725888, 1522025520}},
      {"cogvideox_1_5",
       "cogvideox-5b",
       "num_layers=2 patch_size_t=2 patch_bias=false ofs_embed_dim=512 in_channels=32",
       {.context = 224, .frames = 17, .resolution = Latent{384, 672}},
       {283689600, 1743417507840, 963909376}},
      {"cogvideox_lora",
       "cogvideox-5b",
       "num_layers=3",
       {.frames = 13, .lora_rank = 64},
       {419294016, 5052704768000, 1408078096}},
      {"qwen_image_odd",
       "qwen-image",
       "num_layers=3 num_attention_heads=10 joint_attention_dim=1536",
       {.context = 120, .resolution = Latent{768, 1344}},
       {184446016, 756504002560, 931104576}},
      {"qwen_image_lora",
       "qwen-image",
       "num_layers=3",
       {.lora_rank = 16, .resolution = Latent{512, 512}},
       {1062376512, 1147091288064, 483047424}},
      {"sana_sprint",
       "sana",
       "num_layers=3 num_attention_heads=36 num_cross_attention_heads=16 cross_attention_head_dim=72 "
       "cross_attention_dim=1152 guidance_embeds=true qk_norm=rms_norm_across_heads",
       {.context = 120, .resolution = Latent{512, 1024}},
       {77232416, 59244281856, 203479168}},
      {"sana_odd",
       "sana",
       "num_layers=2 patch_size=2 mlp_ratio=4 attention_bias=true norm_elementwise_affine=true interpolation_scale=1",
       {.resolution = Latent{2048, 2048}},
       {247650048, 396103966720, 528255536}},
      {"sana_lora", "sana", "num_layers=3", {.lora_rank = 8}, {280672032, 451950714880, 536578944}},
      {"dit_odd",
       "dit-xl",
       "num_layers=3 num_attention_heads=6 attention_head_dim=64 patch_size=4 num_embeds_ada_norm=10 "
       "activation_fn=geglu out_channels=4",
       {.resolution = Latent{512, 512}},
       {10851520, 3958898688, 17204000}},
      {"dit_lora", "dit-xl", "num_layers=4", {.lora_rank = 4}, {109590944, 34011906048, 26140672}},
      {"lumina2_odd",
       "lumina2",
       "num_layers=3 num_refiner_layers=1 hidden_size=384 num_attention_heads=4 num_kv_heads=2 cap_feat_dim=200 "
       "ffn_dim_multiplier=0.7",
       {.context = 60, .resolution = Latent{256, 384}},
       {12480072, 8004771840, 68118512}},
      {"flux2_dev",
       "flux2-klein",
       "num_layers=2 num_single_layers=3 num_attention_heads=48 joint_attention_dim=15360 guidance_embeds=true",
       {.context = 300, .resolution = Latent{768, 1344}},
       {4251453184, 23635319193600, 8537564320}},
      {"flux2_odd",
       "flux2-klein",
       "num_layers=1 num_single_layers=1 num_attention_heads=5 mlp_ratio=2 timestep_guidance_channels=128 "
       "out_channels=64",
       {.resolution = Latent{512, 512}},
       {27730688, 45565050880, 127405312}},
      {"flux2_lora",
       "flux2-klein",
       "num_layers=2 num_single_layers=3",
       {.lora_rank = 16, .resolution = Latent{512, 512}},
       {1886193408, 3609922109440, 1452531712}},
      {"hunyuan_video_lora",
       "hunyuan-video",
       "num_layers=2 num_single_layers=3",
       {.frames = 13, .lora_rank = 32, .resolution = Latent{320, 512}},
       {1471640384, 3822748434432, 1463705600}},
      {"lumina2_lora",
       "lumina2",
       "num_layers=4 hidden_size=576 num_attention_heads=6 num_kv_heads=6",
       {.context = 40, .lora_rank = 8, .resolution = Latent{256, 256}},
       {52975744, 20267679744, 79862400}},
  };
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Transformers, PyTorchCounts, ::testing::ValuesIn(published_transformers()), counted_name);
INSTANTIATE_TEST_SUITE_P(TransformerVariants, PyTorchCounts, ::testing::ValuesIn(transformer_variants()), counted_name);

}  // namespace bubblesim::pytorch
