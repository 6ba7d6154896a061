#include <gtest/gtest.h>

#include <cctype>

#include "sim/core/text.hpp"
#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"
#include "tests/sim/models/counted_models.hpp"

namespace bubblesim::pytorch {
namespace {

std::vector<CountedModel> published_models() {
  return {
      {"ddpm_butterflies_128",
       "UNet2DModel",
       "block_out_channels=[128,128,256,256,512,512] "
       "down_block_types=[DownBlock2D,DownBlock2D,DownBlock2D,DownBlock2D,AttnDownBlock2D,DownBlock2D] "
       "up_block_types=[UpBlock2D,AttnUpBlock2D,UpBlock2D,UpBlock2D,UpBlock2D,UpBlock2D]",
       {.latent = Latent{128, 128}},
       {113673219, 124137635840, 263311488, 18, 17645568, 248183128064}},
      {"flux", "flux", "", {}, {11901408320, 74384653418496, 42127606272, 0, 0, 156191002460160}},
      {"gpt2_large", "gpt2-large", "", {}, {774030080, 1774570700800, 2935644160, 0, 0, 3645778165760}},
      {"hunyuan_3b", "hunyuan-3b", "", {}, {2943059872, 5897634619392, 7144283469, 39, 112459776, 12099675377664}},
      {"hunyuan_dit", "hunyuan-dit", "", {}, {1499952032, 14365800964096, 13906143565, 19, 219152384, 30766250741760}},
      {"hunyuan_dit_at_64",
       "hunyuan-dit",
       "",
       {.latent = Latent{64, 64}},
       {1499952032, 2953452101632, 3576949069, 19, 54788096, 6054789402624}},
      {"llama3_8b",
       "llama3-8b",
       "",
       {.context = 2048},
       {8030261248, 32938104455168, 13230432768, 0, 0, 66975720013824}},
      {"pixart", "pixart", "", {}, {610856096, 6633579773952, 6166303488, 0, 0, 14425780912128}},
      {"sd15", "sd15", "", {}, {859520964, 803273441280, 936721920, 12, 13271040, 1666525757440}},
      {"sd15_at_65",
       "sd15",
       "",
       {.latent = Latent{65, 65}},
       {859520964, 868480622080, 989878408, 12, 14068480, 1801587275520}},
      {"sd2_1_7b", "sd2-1.7b", "", {}, {1704996804, 206950973440, 243621760, 24, 3809280}},
      {"sd2_4_6b", "sd2-4.6b", "", {}, {4641798084, 297462743040, 266183040, 66, 5529600}},
      {"sd2_4_6b_deep", "sd2-4.6b-deep", "", {}, {4529232324, 608190136320, 740950016, 12, 3317760, 1172937441280}},
      {"sd2_4_6b_resnets",
       "sd2-4.6b-resnets",
       "",
       {},
       {4537497604, 987686912000, 1414135424, 64, 18759680, 1979515576320}},
      {"sd2_4_6b_wide", "sd2-4.6b-wide", "", {}, {4572259844, 970023952384, 564805120, 12, 7917568, 1941024616448}},
      {"sd21", "sd21", "", {}, {865910724, 804257464320, 936480768, 12, 13271040, 1667509780480}},
      {"sd21_at_32",
       "sd21",
       "",
       {.latent = Latent{32, 32}},
       {865910724, 181090467840, 237178240, 12, 3317760, 362493091840}},
      {"sd3", "sd3", "", {.context = 154}, {2028328000, 8437355053056, 6313065520, 0, 0, 18203671953408}},
      {"sd3_at_64",
       "sd3",
       "",
       {.latent = Latent{64, 64}},
       {2028328000, 2107451129856, 2005004056, 0, 0, 4346270097408}},
      {"sd_x4_upscaler",
       "sd21",
       "in_channels=7 attention_head_dim=8 block_out_channels=[256,512,512,1024] "
       "down_block_types=[DownBlock2D,CrossAttnDownBlock2D,CrossAttnDownBlock2D,CrossAttnDownBlock2D] "
       "up_block_types=[CrossAttnUpBlock2D,CrossAttnUpBlock2D,CrossAttnUpBlock2D,UpBlock2D] "
       "num_class_embeds=1000 only_cross_attention=[true,true,true,false]",
       {.latent = Latent{128, 128}},
       {473398020, 1131412455424, 1500004488, 12, 40108032, 2262213066752}},
      {"sdxl", "sdxl", "", {}, {2567463684, 6761236398080, 6888906624, 9, 51118080, 13861563760640}},
      {"sdxl_at_96x168",
       "sdxl",
       "",
       {.latent = Latent{96, 168}},
       {2567463684, 6644852326400, 6781827456, 9, 50319360, 13616896901120}},
      {"svd", "svd", "", {}, {1524623082, 79948230246400, 125928118234, 12, 746496000, 167562333184000}},
      {"uvit_2_7b", "uvit-2.7b", "", {}, {2671280144, 1403222917120, 882460216, 24, 25362432, 2819788718080}},
      {"uvit_h", "uvit-h", "", {}, {500832016, 266393438208, 294313912, 14, 8322048, 537224979456}},
  };
}

std::vector<CountedModel> model_variants() {
  return {
      {"refiner",
       "sdxl-refiner",
       "",
       {.latent = Latent{128, 128}, .context = 77},
       {2259526660, 7286010937344, 6575671552, 12, 63700992}},
      {"inpainting",
       "sd15",
       "in_channels=9",
       {.latent = Latent{33, 50}, .context = 154},
       {859535364, 319253354240, 395684492, 12, 5545600}},
      {"ssd_1b",
       "sdxl",
       "transformer_layers_per_block=[1,[2,2],[4,4]] "
       "reverse_transformer_layers_per_block=[[4,4,10],[2,1,1],1] mid_block_type=UNetMidBlock2D",
       {.latent = Latent{64, 64}, .context = 77},
       {1331334404, 979544965120, 1022916608, 9, 12779520}},
      {"tiny_sd",
       "sd15",
       "block_out_channels=[320,640,1280] "
       "down_block_types=[CrossAttnDownBlock2D,CrossAttnDownBlock2D,CrossAttnDownBlock2D] "
       "up_block_types=[CrossAttnUpBlock2D,CrossAttnUpBlock2D,CrossAttnUpBlock2D] layers_per_block=1 "
       "mid_block_type=null",
       {.latent = Latent{64, 64}, .context = 77},
       {323384964, 485509038080, 565973888, 6, 8192000}},
      {"lcm",
       "sd15",
       "time_cond_proj_dim=256 time_embedding_act_fn=mish timestep_post_act=gelu conv_in_kernel=5 "
       "conv_out_kernel=1 dropout=0.1",
       {.latent = Latent{64, 64}, .context = 77},
       {859613124, 803357491200, 948769792, 12, 13271040}},
      {"unclip",
       "sd21",
       "class_embed_type=projection projection_class_embeddings_input_dim=2048 layers_per_block=[1,2,3,1] "
       "resnet_time_scale_shift=scale_shift",
       {.latent = Latent{64, 64}, .context = 77},
       {954953284, 752179118080, 802663552, 11, 11141120}},
      {"class_concat",
       "sd21",
       "class_embed_type=simple_projection projection_class_embeddings_input_dim=512 "
       "class_embeddings_concat=true time_embedding_type=fourier encoder_hid_dim=4096 "
       "only_cross_attention=true act_fn=relu",
       {.latent = Latent{64, 64}, .context = 77},
       {870638212, 664326864896, 827670656, 12, 13271040}},
      {"mixed_blocks",
       "sd15",
       "down_block_types=[ResnetDownsampleBlock2D,AttnDownBlock2D,CrossAttnDownBlock2D,DownBlock2D] "
       "up_block_types=[UpBlock2D,CrossAttnUpBlock2D,AttnUpBlock2D,ResnetUpsampleBlock2D] "
       "attention_head_dim=[8,16,12,7] class_embed_type=timestep downsample_padding=0 "
       "resnet_skip_time_act=true time_embedding_dim=768",
       {.latent = Latent{64, 64}, .context = 77},
       {797196332, 541439217152, 373741736, 12, 13271040}},
      {"sd15_plain",
       "sd15",
       "",
       {.latent = Latent{64, 64}, .context = 77, .attention = AttentionKernel::plain},
       {859520964, 803273441280, 2399564288, 12, 13271040}},
      {"sd21_upcast_plain",
       "sd21",
       "upcast_attention=true",
       {.latent = Latent{64, 64}, .context = 77, .attention = AttentionKernel::plain},
       {865910724, 804257464320, 3960613248, 12, 13271040}},
      {"sd15_lora",
       "sd15",
       "",
       {.latent = Latent{64, 64}, .context = 77, .lora_rank = 16},
       {862709700, 807830974464, 802743296, 12, 13271040}},
      {"sd15_fp32",
       "sd15",
       "",
       {.latent = Latent{64, 64}, .context = 77, .precision = 32},
       {859520964, 803273441280, 1871072768, 12, 26542080}},
      {"unet2d", "UNet2DModel", "", {.latent = Latent{32, 48}}, {274056163, 73486737408, 71702848, 12, 3386880}},
      {"unet2d_adm",
       "UNet2DModel",
       "block_out_channels=[192,384,576,768] layers_per_block=3 attention_head_dim=64 "
       "down_block_types=[ResnetDownsampleBlock2D,AttnDownBlock2D,AttnDownBlock2D,AttnDownBlock2D] "
       "up_block_types=[AttnUpBlock2D,AttnUpBlock2D,AttnUpBlock2D,ResnetUpsampleBlock2D] "
       "downsample_type=resnet upsample_type=resnet resnet_time_scale_shift=scale_shift "
       "num_class_embeds=1000",
       {.latent = Latent{64, 64}},
       {295897731, 219313569792, 274342408, 16, 10493952}},
      {"unet2d_cifar",
       "UNet2DModel",
       "attention_head_dim=null downsample_padding=0 add_attention=false time_embedding_type=learned "
       "num_train_timesteps=1000",
       {.latent = Latent{32, 32}},
       {271063523, 48572030976, 47298440, 12, 2257920}},
      {"unet2d_fourier",
       "UNet2DModel",
       "mid_block_type=null time_embedding_type=fourier",
       {.latent = Latent{32, 32}},
       {240520899, 47644377088, 47292552, 12, 2257920}},
      {"svd_small",
       "svd",
       "transformer_layers_per_block=2 layers_per_block=1",
       {.latent = Latent{20, 33}, .context = 4, .frames = 14},
       {1436342748, 2732869447680, 5751346064, 8, 19891200}},
      {"hunyuan_1_1",
       "hunyuan-dit",
       "use_style_cond_and_image_meta_size=true num_layers=6 learn_sigma=false activation_fn=geglu "
       "text_len_t5=128",
       {.latent = Latent{48, 80}, .context = 205},
       {341418000, 504913633280, 638843125, 2, 5406720}},
      {"hunyuan_tiny",
       "hunyuan-dit",
       "num_layers=2",
       {.latent = Latent{16, 16}, .context = 333},
       {128999584, 28869304320, 33597549, 0, 0}},
      {"sd35_medium",
       "sd35-medium",
       "",
       {.latent = Latent{96, 64}, .context = 333},
       {2243171520, 3612501098496, 4741787160, 0, 0}},
      {"sd35_large",
       "sd35-large",
       "num_layers=3",
       {.latent = Latent{128, 128}, .context = 77},
       {601638720, 2281615966720, 1767251072, 0, 0}},
      {"sd3_layer_norm",
       "sd3",
       "num_layers=2 qk_norm=layer_norm dual_attention_layers=[1] out_channels=null in_channels=33 "
       "patch_size=4",
       {.latent = Latent{64, 64}, .context = 77},
       {176704784, 42971934720, 52069880, 0, 0}},
      {"sd35_lora",
       "sd35-medium",
       "num_layers=4",
       {.latent = Latent{64, 64}, .context = 333, .lora_rank = 8},
       {395973184, 448282337280, 419392800, 0, 0}},
      {"sd35_fp32",
       "sd35-medium",
       "num_layers=2",
       {.latent = Latent{64, 64}, .context = 333, .precision = 32},
       {191804224, 218442215424, 525719672, 0, 0}},
      {"flux_fill",
       "flux",
       "num_layers=2 num_single_layers=3 guidance_embeds=false in_channels=384 out_channels=64",
       {.latent = Latent{64, 96}, .context = 256},
       {1159316288, 2238047059968, 1480364032, 0, 0}},
      {"flux_lora",
       "flux",
       "num_layers=2 num_single_layers=4",
       {.latent = Latent{64, 64}, .context = 512, .lora_rank = 16},
       {1312907328, 2281812000768, 817190912, 0, 0}},
      {"pixart_alpha",
       "pixart",
       "use_additional_conditions=null num_layers=4",
       {.latent = Latent{128, 96}, .context = 120},
       {101215904, 641709047808, 678407936, 0, 0}},
      {"pixart_odd",
       "pixart",
       "num_layers=3 caption_channels=null cross_attention_dim=768 attention_bias=false "
       "norm_elementwise_affine=true activation_fn=geglu-approximate dropout=0.1",
       {.latent = Latent{32, 32}, .context = 77},
       {70758176, 30581489664, 56224512, 0, 0}},
      {"pixart_no_text",
       "pixart",
       "num_layers=3 caption_channels=null cross_attention_dim=null activation_fn=swiglu",
       {.latent = Latent{32, 32}},
       {73419296, 33568358400, 51453696, 0, 0}},
      {"gpt3_small",
       "gpt3-175b",
       "n_layer=2 n_inner=20000 tie_word_embeddings=false",
       {.context = 2048},
       {3451567168, 11916168658944, 1361166336, 0, 0}},
      {"gpt2_plain",
       "gpt2-large",
       "n_layer=3",
       {.context = 512, .attention = AttentionKernel::plain},
       {124674560, 130297364480, 203853824, 0, 0}},
      {"llama2",
       "llama2-70b",
       "num_hidden_layers=2",
       {.context = 4096},
       {2235604992, 17265769054208, 3527524352, 0, 0}},
      {"llama_plain",
       "llama3-8b",
       "num_hidden_layers=2",
       {.context = 2048, .attention = AttentionKernel::plain},
       {1486901248, 4075924226048, 2551242752, 0, 0}},
      {"llama_lora",
       "llama3-8b",
       "num_hidden_layers=4",
       {.context = 2048, .lora_rank = 8},
       {1923977216, 6003559235584, 1210646528, 0, 0}},
      {"llama_fp32",
       "llama3-8b",
       "num_hidden_layers=2 attention_bias=true mlp_bias=true head_dim=64 tie_word_embeddings=true",
       {.context = 1000, .precision = 32},
       {919701504, 1855586368000, 746268000, 0, 0}},
      {"mistral",
       "MistralForCausalLM",
       "num_hidden_layers=2",
       {.context = 4096},
       {698372096, 5196910952448, 1781645312, 0, 0}},
      {"qwen2",
       "Qwen2ForCausalLM",
       "num_hidden_layers=3 hidden_size=896 num_attention_heads=14 num_key_value_heads=2 "
       "intermediate_size=4864 tie_word_embeddings=true",
       {.context = 2048},
       {180872704, 785912037376, 367943680, 0, 0}},
      {"qwen3",
       "Qwen3ForCausalLM",
       "num_hidden_layers=3 hidden_size=1024 num_attention_heads=16 num_key_value_heads=8 "
       "intermediate_size=3072",
       {.context = 2048},
       {358358784, 933618778112, 459284480, 0, 0}},
      {"svd_long_context",
       "svd",
       "layers_per_block=1",
       {.latent = Latent{16, 16}, .context = 32, .frames = 2},
       {1014913948, 151581573120, 361294944, 8, 1064960}},
      {"svd_one_frame",
       "svd",
       "layers_per_block=1 transformer_layers_per_block=3",
       {.latent = Latent{16, 16}, .context = 8, .frames = 1},
       {1857771548, 136898867200, 359158484, 8, 532480}},
      {"x2_upscaler",
       "UNet2DConditionModel",
       "act_fn=gelu attention_head_dim=64 block_out_channels=[384,384,768,768] conv_in_kernel=1 "
       "conv_out_kernel=1 cross_attention_dim=768 "
       "down_block_types=[KDownBlock2D,KCrossAttnDownBlock2D,KCrossAttnDownBlock2D,KCrossAttnDownBlock2D] "
       "up_block_types=[KCrossAttnUpBlock2D,KCrossAttnUpBlock2D,KCrossAttnUpBlock2D,KUpBlock2D] "
       "in_channels=8 out_channels=5 layers_per_block=4 mid_block_type=null norm_num_groups=null "
       "time_cond_proj_dim=896 time_embedding_type=fourier timestep_post_act=gelu",
       {.latent = Latent{128, 128}, .context = 77},
       {372560645, 1281357447168, 1545652640, 3, 17301504}},
      {"k_small",
       "UNet2DConditionModel",
       "act_fn=gelu attention_head_dim=[8,16,32] block_out_channels=[64,128,256] conv_in_kernel=1 "
       "conv_out_kernel=1 cross_attention_dim=768 "
       "down_block_types=[KDownBlock2D,KCrossAttnDownBlock2D,KDownBlock2D] "
       "up_block_types=[KUpBlock2D,KCrossAttnUpBlock2D,KUpBlock2D] in_channels=8 out_channels=5 "
       "layers_per_block=2 mid_block_type=null norm_num_groups=32 time_cond_proj_dim=896 "
       "time_embedding_type=fourier timestep_post_act=gelu dropout=0.1",
       {.latent = Latent{32, 48}, .context = 77},
       {8069509, 3328016384, 18001336, 3, 344064}},
  };
}

Workload build_counted(const CountedModel& model) {
  WorkloadRequest request = model.request;
  request.source = model.base;
  if (*model.changes != 0) request.sets = split(model.changes, " ");
  if (std::islower(model.base.front()) != 0) return *load_workload(request);
  return *build_workload(R"({"_class_name": ")" + model.base + R"("})", request);
}

}  // namespace

TEST_P(PyTorchCounts, AreMatched) {
  const Workload workload = build_counted(GetParam());
  const Counts& counts = GetParam().counts;
  EXPECT_EQ(parameter_count(workload), counts.parameters);
  EXPECT_NEAR(forward_flops(workload) / counts.forward_flops, 1, 1e-6);
  EXPECT_NEAR(saved_bytes(workload) / counts.saved_bytes, 1, 0.04);

  int skips = 0;
  double skip_bytes = 0;
  for (const Edge& edge : workload.edges) {
    if (edge.kind != EdgeKind::skip) continue;
    ++skips;
    skip_bytes += edge.bytes;
  }
  EXPECT_EQ(skips, counts.skips);
  EXPECT_EQ(skip_bytes, counts.skip_bytes);

  double backward = 0;
  for (const Layer& layer : workload.layers) {
    for (const Op& op : layer.ops) backward += op.flops * (op.input_grad + op.weight_grad);
  }
  if (counts.backward_flops > 0) {
    EXPECT_NEAR(backward / counts.backward_flops, 1, 1e-4);
  }
  // The trace reader checks what every workload must satisfy; it is slow on long ones.
  if (workload.layer_count() <= 12) {
    EXPECT_TRUE(workload::parse_trace(workload::trace_text(workload), "model.yaml") == workload);
  }
}

INSTANTIATE_TEST_SUITE_P(Published, PyTorchCounts, ::testing::ValuesIn(published_models()), counted_name);
INSTANTIATE_TEST_SUITE_P(Variants, PyTorchCounts, ::testing::ValuesIn(model_variants()), counted_name);

}  // namespace bubblesim::pytorch
