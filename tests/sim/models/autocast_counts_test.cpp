#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "sim/models/load.hpp"

namespace bubblesim {
namespace {

/// What PyTorch 2.13 counts with diffusers 0.35.2, transformers 5.17 and PEFT 0.18.1's adapters of rank 16, at batch 1.
/// docs/precision.md has the method.
struct MixedModel {
  const char* name;
  WorkloadRequest request;
  double autocast_bytes;
  double adapter_parameters, lora_bytes, lora_autocast_bytes;
  double all_adapter_parameters, all_autocast_bytes;  ///< With adapters on the feed-forwards too.
};

std::ostream& operator<<(std::ostream& out, const MixedModel& model) { return out << model.name; }

std::vector<MixedModel> mixed_models() {
  return {
      {"sd21",
       {.source = "sd21", .latent = Latent{64, 64}},
       1241558656,
       3319808,
       758920704,
       1099361024,
       6115328,
       1216592640},
      {"sd15",
       {.source = "sd15", .latent = Latent{64, 64}},
       1241799808,
       3188736,
       802743296,
       1141961472,
       5984256,
       1259193088},
      {"sdxl", {.source = "sdxl"}, 8640034432, 23224320, 5605829376, 7707504256, 41861120, 8762633856},
      {"pixart",
       {.source = "pixart", .latent = Latent{64, 64}, .sets = {"num_layers=4"}},
       296328192,
       1179648,
       139868160,
       201329664,
       1916928,
       248777728},
      {"sd35",
       {.source = "sd35-medium", .latent = Latent{64, 64}, .sets = {"num_layers=4"}},
       861373784,
       2310144,
       419997008,
       538050896,
       4030464,
       616636176},
      {"flux",
       {.source = "flux", .latent = Latent{64, 64}, .sets = {"num_layers=2", "num_single_layers=4"}},
       1833583104,
       2752512,
       817190912,
       1018517504,
       6881280,
       1339971584},
      {"hunyuan",
       {.source = "hunyuan-dit", .latent = Latent{64, 64}, .sets = {"num_layers=6"}},
       651986541,
       2088960,
       413202304,
       550324608,
       3538944,
       643516800},
      {"llama",
       {.source = "llama3-8b", .context = 2048, .sets = {"num_hidden_layers=4"}},
       2066833408,
       1703936,
       1211170816,
       1412497408,
       5242880,
       1782382592},
      {"gpt2",
       {.source = "gpt2-large", .context = 1024, .sets = {"n_layer=4"}},
       481452032,
       491520,
       273285120,
       430571520,
       1310720,
       483262464},
      {"svd",
       {.source = "svd", .latent = Latent{32, 32}, .frames = 4, .sets = {"layers_per_block=1"}},
       1705342656,
       4239360,
       1045458544,
       1426596720,
       9615360,
       1638601584},
      {"sd15_plain",
       {.source = "sd15", .latent = Latent{64, 64}, .attention = AttentionKernel::plain},
       5633775744,
       3188736,
       2265585664,
       5487734528,
       5984256,
       5604966144},
      {"llama_plain",
       {.source = "llama3-8b", .context = 2048, .sets = {"num_hidden_layers=2"}, .attention = AttentionKernel::plain},
       2736840704,
       851968,
       2266529792,
       2333638656,
       2621440,
       2518581248},
  };
}

class MixedCounts : public ::testing::TestWithParam<MixedModel> {
 protected:
  static Workload model_with(PrecisionMode mode, int rank, LoraTargets targets = LoraTargets::attention) {
    WorkloadRequest request = GetParam().request;
    request.precision_mode = mode;
    request.lora_rank = rank;
    request.lora_targets = targets;
    return *load_workload(request);
  }

  static double adapters_of(const Workload& workload) {
    double count = 0;
    for (const Layer& layer : workload.layers) count += layer.parameters - layer.frozen_parameters;
    return count;
  }
};

TEST_P(MixedCounts, AreMatchedUnderAutocastAndLora) {
  constexpr double tolerance = 0.01;
  const MixedModel& counted = GetParam();
  EXPECT_NEAR(saved_bytes(model_with(PrecisionMode::autocast, 0)) / counted.autocast_bytes, 1, tolerance);

  const Workload lora = model_with(PrecisionMode::usual, 16);
  EXPECT_EQ(adapters_of(lora), counted.adapter_parameters);
  EXPECT_NEAR(saved_bytes(lora) / counted.lora_bytes, 1, tolerance);
  EXPECT_NEAR(saved_bytes(model_with(PrecisionMode::autocast, 16)) / counted.lora_autocast_bytes, 1, tolerance);

  const Workload all = model_with(PrecisionMode::autocast, 16, LoraTargets::attention_and_feed_forward);
  EXPECT_EQ(adapters_of(all), counted.all_adapter_parameters);
  EXPECT_NEAR(saved_bytes(all) / counted.all_autocast_bytes, 1, tolerance);
}

INSTANTIATE_TEST_SUITE_P(PyTorch, MixedCounts, ::testing::ValuesIn(mixed_models()),
                         [](const ::testing::TestParamInfo<MixedModel>& model) {
                           return std::string(model.param.name);
                         });

}  // namespace
}  // namespace bubblesim
