#include "sim/models/precision.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

class PrecisionRules : public ::testing::Test {
 protected:
  static constexpr double tokens = 512;
  static constexpr double width = 4096;
  static constexpr double inner = 14336;
  /// Of the seven linear layers in a block of Llama 3 8B, whose keys and values are a quarter as wide.
  static constexpr double block_weights = width * (2.5 * width + 3 * inner);

  static Workload one_block(WorkloadRequest request) {
    request.source = "llama3-8b";
    request.context = static_cast<int>(tokens);
    request.sets = {"num_hidden_layers=1"};
    return *load_workload(request);
  }

  template <class Amount>
  static double over_layers(const Workload& workload, Amount amount) {
    double sum = 0;
    for (const Layer& layer : workload.layers) sum += amount(layer);
    return sum;
  }
  template <class Amount>
  static double over_ops(const Workload& workload, Amount amount) {
    double sum = 0;
    for (const Layer& layer : workload.layers) {
      for (const Op& op : layer.ops) sum += amount(op);
    }
    return sum;
  }
  static double quantised(const Workload& workload) {
    return over_layers(workload, [](const Layer& layer) { return layer.quantised_parameters; });
  }
  static double weights_of(const Workload& workload) {
    return over_layers(workload, [&](const Layer& layer) { return weight_bytes(layer, workload.parameter_bytes); });
  }
  static double weight_traffic(const Workload& workload) {
    return over_ops(workload, [](const Op& op) { return op.weight_bytes; });
  }
  static double backward_weight_traffic(const Workload& workload) {
    return over_ops(workload, [](const Op& op) { return op.weight_bytes * op.input_grad; });
  }

  WorkloadRequest from_config(const std::string& section, const WorkloadRequest& request = {}) const {
    const std::string text = R"({"quantization_config": )" + section + "}";
    models::Config config(text, scratch_.write("config.json", text));
    return models::with_config_quantisation(config, request);
  }

 private:
  testing::Scratch scratch_;
};

TEST_F(PrecisionRules, AutocastHoldsWhatDiffusersScriptsDo) {
  EXPECT_EQ(one_block({.precision_mode = PrecisionMode::autocast}).parameter_bytes,
            (ParameterBytes{.weight = 4, .gradient = 4, .optimizer = 8, .cast = 2, .bucket = 4, .stepping = 4}));
  const ParameterBytes eight_bit =
      one_block({.optimizer = Optimizer::adam_8bit, .precision_mode = PrecisionMode::autocast}).parameter_bytes;
  EXPECT_EQ(eight_bit.optimizer, 2);
  EXPECT_EQ(eight_bit.stepping, 0);

  const Workload lora = one_block({.lora_rank = 8, .precision_mode = PrecisionMode::autocast});
  const double adapters = 8 * (2 * 2 * width + 2 * 1.25 * width);
  EXPECT_EQ(weights_of(lora), 2 * parameter_count(one_block({})) + 4 * adapters);
}

TEST_F(PrecisionRules, AutocastCastsEachWeightAndWidensTheResidualStream) {
  const Workload usual = one_block({});
  const Workload autocast = one_block({.precision_mode = PrecisionMode::autocast});
  EXPECT_EQ(autocast.precision_bits, 16);
  EXPECT_EQ(forward_flops(autocast), forward_flops(usual));
  EXPECT_EQ(autocast.layers[1].output_bytes, tokens * width * 4);
  // Four bytes are read and two written for each weight of a product, and three norms read wider ones.
  EXPECT_EQ(weight_traffic(autocast) - weight_traffic(usual), 6 * (block_weights + 128256 * width) + 3 * 2 * width);
  EXPECT_EQ(autocast.layers[1].spatial, usual.layers[1].spatial);
}

TEST_F(PrecisionRules, Pure16HasNoMasterWeights) {
  const auto state = [](Optimizer optimizer) {
    return one_block({.optimizer = optimizer, .precision_mode = PrecisionMode::pure_16}).parameter_bytes;
  };
  EXPECT_EQ(state(Optimizer::adam), (ParameterBytes{.weight = 2, .gradient = 2, .optimizer = 4}));
  EXPECT_EQ(state(Optimizer::sgd_momentum).optimizer, 2);
  EXPECT_EQ(state(Optimizer::sgd).optimizer, 0);
}

TEST_F(PrecisionRules, Tf32ChangesOnlyTheArithmetic) {
  Workload plain = one_block({.precision = 32});
  EXPECT_FALSE(plain.tf32);
  plain.tf32 = true;
  EXPECT_TRUE(one_block({.precision = 32, .precision_mode = PrecisionMode::tf32}) == plain);
}

TEST_F(PrecisionRules, Fp8RunsTheBlocksLinearLayers) {
  const Workload usual = one_block({});
  const Workload fp8 = one_block({.precision_mode = PrecisionMode::fp8});
  EXPECT_EQ(over_ops(fp8, [](const Op& op) { return op.fp8 ? op.flops : 0; }), 2 * tokens * block_weights);
  EXPECT_EQ(forward_flops(fp8), forward_flops(usual));
  EXPECT_EQ(saved_bytes(fp8), saved_bytes(usual));
  EXPECT_EQ(fp8.parameter_bytes, usual.parameter_bytes);
  // Scaling reads each weight twice and writes a byte, and the product reads a byte less.
  EXPECT_EQ(weight_traffic(fp8) - weight_traffic(usual), (5 - 1) * block_weights);
}

TEST_F(PrecisionRules, FusedFp8KeepsEightBitOperands) {
  const Workload usual = one_block({.kernels = KernelSet::fused});
  const Workload fp8 = one_block({.kernels = KernelSet::fused, .precision_mode = PrecisionMode::fp8});
  // Three products keep a byte less of each input. Attention keeps its result anyway, so the fourth keeps a byte more.
  EXPECT_EQ(saved_bytes(usual) - saved_bytes(fp8), tokens * (2 * width + inner - width));
  EXPECT_DOUBLE_EQ(fp8.parameter_bytes.fp8 * parameter_count(fp8), 2 * block_weights);
}

// The sizes of the state of transformers' Adafactor, from the shapes of the real modules' parameters.
TEST_F(PrecisionRules, AdafactorFactorsLinearLayersAndHardlyConvolutions) {
  for (const auto& [preset, state] : {std::pair{"sdxl", 977322000.0}, std::pair{"sd15", 1830358800.0}}) {
    const Workload model =
        *load_workload({.source = preset, .optimizer = Optimizer::adafactor, .precision_mode = PrecisionMode::pure_16});
    EXPECT_NEAR(model.parameter_bytes.optimizer * parameter_count(model) / state, 1, 0.01) << preset;
    EXPECT_DOUBLE_EQ(model.parameter_bytes.stepping * parameter_count(model), 16.0 * 2560 * 1280 * 9);
  }
  EXPECT_NEAR(one_block({.optimizer = Optimizer::adafactor}).parameter_bytes.optimizer, 4, 0.01);
}

// The weights of every torch.nn.Linear in the real modules, less the language model's head.
TEST_F(PrecisionRules, QuantisesEveryFrozenLinearLayer) {
  for (const auto& [preset, count] :
       {std::pair{"flux", 11898322944.0}, std::pair{"sdxl", 2232647680.0}, std::pair{"llama3-8b", 6979321856.0}}) {
    EXPECT_EQ(quantised(*load_workload({.source = preset, .lora_rank = 8, .weights = WeightFormat::int8})), count);
  }
  EXPECT_EQ(quantised(one_block({.freeze = {"*.ff"}, .weights = WeightFormat::fp8})), 3 * width * inner);
}

TEST_F(PrecisionRules, DequantisesInBothPasses) {
  const Workload usual = one_block({.lora_rank = 8});
  const Workload nf4 = one_block({.lora_rank = 8, .weights = WeightFormat::nf4});
  const double stored = 0.5 + 4.0 / 64;
  EXPECT_EQ(weights_of(usual) - weights_of(nf4), (2 - stored) * block_weights);
  EXPECT_EQ(saved_bytes(nf4), saved_bytes(usual));
  EXPECT_EQ(weight_traffic(nf4) - weight_traffic(usual), (stored + 2) * block_weights);
  // Nothing before the first query, key and value is trained.
  EXPECT_EQ(backward_weight_traffic(nf4) - backward_weight_traffic(usual),
            (stored + 2) * (block_weights - 1.5 * width * width));
  EXPECT_GT(nf4.layers[2].workspace_bytes, 2 * width * inner);
}

TEST_F(PrecisionRules, EightBitProductsReadEightBitWeightsAsTheyAre) {
  const Workload model =
      one_block({.precision_mode = PrecisionMode::fp8, .weights = WeightFormat::fp8, .inference = true});
  EXPECT_EQ(weight_traffic(one_block({})) - weight_traffic(model), block_weights);
}

TEST_F(PrecisionRules, InferenceFreezesAllWithOrWithoutAdapters) {
  for (const int rank : {0, 8}) {
    const Workload model = one_block({.lora_rank = rank, .weights = WeightFormat::nf4, .inference = true});
    EXPECT_EQ(over_layers(model, [](const Layer& layer) { return layer.frozen_parameters; }), parameter_count(model));
    EXPECT_EQ(weights_of(model), 2 * parameter_count(model) - (2 - 0.5625) * block_weights);
  }
}

TEST_F(PrecisionRules, RefusesToTrainQuantisedWeights) {
  EXPECT_THAT(testing::input_error([] { one_block({.weights = WeightFormat::int8}); }),
              AllOf(HasSubstr("--weights"), HasSubstr("--lora RANK")));
}

TEST_F(PrecisionRules, EveryModeSurvivesItsTraceAndHasOperationsForEachUnit) {
  for (const PrecisionMode mode : {PrecisionMode::autocast, PrecisionMode::fp8}) {
    for (const KernelSet kernels : {KernelSet::eager, KernelSet::fused}) {
      for (const int rank : {0, 4}) {
        const Workload model = *load_workload({.source = "flux",
                                               .sets = {"num_layers=1", "num_single_layers=1"},
                                               .tensor_parallel = 2,
                                               .sequence_parallel = true,
                                               .kernels = kernels,
                                               .lora_rank = rank,
                                               .precision_mode = mode,
                                               .weights = rank > 0 ? std::optional(WeightFormat::nf4) : std::nullopt});
        EXPECT_TRUE(workload::parse_trace(workload::trace_text(model), "flux.yaml") == model);
        for (const Layer& layer : model.layers) {
          std::set<int> units{-1};
          for (const Op& op : layer.ops) units.insert(op.unit);
          EXPECT_EQ(units.size(), layer.units.size() + 1) << layer.name;
        }
      }
    }
  }
}

TEST_F(PrecisionRules, ReadsEachLibrarysQuantizationConfig) {
  struct Case {
    const char* section;
    WeightFormat format;
    double bits;
  };
  const Case cases[] = {
      {R"({"quant_method": "bitsandbytes", "load_in_8bit": true})", WeightFormat::int8, 8},
      {R"({"load_in_4bit": true, "llm_int8_skip_modules": null})", WeightFormat::nf4, 4.5},
      {R"({"quant_method": "bitsandbytes", "_load_in_4bit": true, "bnb_4bit_use_double_quant": true})",
       WeightFormat::nf4, 4.127},
      {R"({"quant_method": "quanto", "weights_dtype": "float8"})", WeightFormat::fp8, 8},
      {R"({"quant_method": "quanto", "weights": "int4"})", WeightFormat::nf4, 4.25},
      {R"({"quant_method": "torchao", "quant_type": "int8wo"})", WeightFormat::int8, 8},
      {R"({"quant_method": "torchao", "quant_type": {"default": {"_type": "Int8DynamicActivationInt4WeightConfig",
           "_data": {"group_size": 32}}}})",
       WeightFormat::nf4, 5},
      {R"({"quant_method": "fp8"})", WeightFormat::fp8, 8},
      {R"({"quant_method": "modelopt", "quant_type": "FP8"})", WeightFormat::fp8, 8},
      {R"({"quant_method": "gptq", "bits": 4, "group_size": 64})", WeightFormat::nf4, 4.5},
  };
  for (const Case& one : cases) {
    const WorkloadRequest request = from_config(one.section);
    EXPECT_EQ(request.weights, one.format) << one.section;
    EXPECT_NEAR(8 * models::quantised_bytes(request), one.bits, 0.04) << one.section;
  }
  EXPECT_EQ(from_config("null").weights, std::nullopt);
  EXPECT_EQ(from_config(R"({"quant_method": "gguf"})", {.weights = WeightFormat::nf4}).weights, WeightFormat::nf4);
}

TEST_F(PrecisionRules, RefusesOtherQuantizationsByName) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"quant_method": "aqlm"})", "'aqlm'"},
      {R"({"quant_method": "gguf"})", "GGUF"},
      {R"({"quant_method": "quanto", "weights_dtype": "int2"})", "'int2'"},
      {R"({"quant_method": "modelopt", "quant_type": "NVFP4"})", "'NVFP4'"},
      {R"({"quant_method": "gptq", "bits": 3})", "'3'"},
      {R"({"quant_method": "bitsandbytes"})", "load_in_4bit"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(testing::input_error([&] { from_config(one.first); }),
                AllOf(HasSubstr(one.second), HasSubstr("--weights")));
  }
}

TEST_F(PrecisionRules, SaysWhichModulesAConfigSpares) {
  const Workload model = one_block(
      from_config(R"({"quant_method": "fp8", "modules_to_not_convert": ["lm_head", "o_proj"]})", {.lora_rank = 8}));
  EXPECT_THAT(model.assumptions, Contains(HasSubstr("leaves o_proj unquantised")));
}

}  // namespace
}  // namespace bubblesim
