#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/cost/footprint.hpp"
#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Workload built(const WorkloadRequest& request) { return *load_workload(request); }

std::vector<Edge> edges_of(const Workload& workload, EdgeKind kind) {
  std::vector<Edge> edges = workload.edges;
  std::erase_if(edges, [&](const Edge& edge) { return edge.kind != kind; });
  return edges;
}

double trained_parameters(const Workload& workload) {
  double count = 0;
  for (const Layer& layer : workload.layers) count += layer.parameters - layer.frozen_parameters;
  return count;
}

/// The bytes that cross a cut after layer `cut`, without skips.
double bytes_after(const Workload& workload, int cut) {
  double bytes = workload.layers[cut].output_bytes;
  for (const Edge& edge : workload.edges) {
    if (edge.kind != EdgeKind::skip && edge.from <= cut && cut < edge.to.back()) bytes += edge.bytes;
  }
  return bytes;
}

void expect_consistent(const Workload& workload) {
  std::set<std::string> names;
  int block = -1;
  for (const Layer& layer : workload.layers) {
    SCOPED_TRACE(layer.name);
    EXPECT_TRUE(names.insert(layer.name).second);
    EXPECT_THAT(layer.name, StartsWith(layer.module));
    const bool end = &layer == &workload.layers.front() || &layer == &workload.layers.back();
    EXPECT_TRUE(end ? layer.block == -1 : layer.block == block || (layer.block == block + 1 && !layer.continues));
    block = layer.block;

    double in_units = 0;
    std::set<int> recomputed;
    for (const Unit& unit : layer.units) in_units += unit.saved_bytes;
    for (const Op& op : layer.ops) recomputed.insert(op.unit);
    recomputed.erase(-1);
    EXPECT_EQ(recomputed.size(), layer.units.size());
    EXPECT_LE(in_units + (layer.saves_input && !end ? (&layer - 1)->output_bytes : 0), layer.saved_bytes);
  }
  EXPECT_TRUE(std::is_sorted(workload.edges.begin(), workload.edges.end(),
                             [](const Edge& a, const Edge& b) { return a.from < b.from; }));
  for (const Edge& edge : workload.edges) EXPECT_LT(edge.from, edge.to.front());
}

TEST(ModelGraph, EveryPresetIsConsistentUnderEveryOption) {
  const WorkloadRequest options[] = {{},
                                     {.precision = 32, .attention = AttentionKernel::plain},
                                     {.kernels = KernelSet::fused, .lora_rank = 4},
                                     {.tensor_parallel = 2, .sequence_parallel = true}};
  for (const WorkloadPreset& preset : workload_presets()) {
    if (built({.source = preset.name}).layers.front().module.empty()) continue;  // A trace.
    for (WorkloadRequest request : options) {
      SCOPED_TRACE(preset.name);
      request.source = preset.name;
      if (const Outcome<Workload> workload = load_workload(request)) expect_consistent(*workload);
    }
  }
}

TEST(ModelGraph, AUNetSurvivesItsTrace) {
  const Workload unet =
      built({.source = "svd", .frames = 2, .sets = {"layers_per_block=1", "transformer_layers_per_block=2,1,1,1"}});
  EXPECT_TRUE(workload::parse_trace(workload::trace_text(unet), "svd.yaml") == unet);
}

TEST(ModelGraph, UNetSkipsJoinMirroredModules) {
  const Workload sdxl = built({.source = "sdxl"});
  const std::vector<Edge> skips = edges_of(sdxl, EdgeKind::skip);
  EXPECT_EQ(sdxl.layers[skips.front().from].name, "conv_in");
  EXPECT_EQ(sdxl.layers[skips.front().to[0]].name, "up_blocks.2.resnets.2");
  EXPECT_THAT(sdxl.layers[skips.back().from].name, StartsWith("down_blocks.2.attentions.1."));
  EXPECT_EQ(sdxl.layers[skips.back().to[0]].name, "up_blocks.0.resnets.0");
  for (const Edge& skip : skips) EXPECT_EQ(skip.bytes, sdxl.layers[skip.from].output_bytes);
}

TEST(ModelGraph, OnlyACutInsideAStackCarriesItsResidual) {
  const Workload sd15 = built({.source = "sd15"});
  const double hidden = 320 * 64 * 64 * 2;
  const double conditioning = (1280 + 77 * 768) * 2;
  EXPECT_EQ(sd15.layers[2].module, "down_blocks.0.attentions.0");
  EXPECT_EQ(bytes_after(sd15, 1), hidden + conditioning);
  EXPECT_EQ(bytes_after(sd15, 2), 2 * hidden + conditioning);
  EXPECT_EQ(bytes_after(sd15, 3), hidden + conditioning);
  const std::vector<Edge> conditions = edges_of(sd15, EdgeKind::conditioning);
  EXPECT_TRUE(conditions[0].gradient);
  EXPECT_FALSE(conditions[1].gradient);
}

// PULSE (Sun et al., arXiv 2606.19163): a model folded onto 8 GPUs crosses 14 cuts each way.
TEST(ModelGraph, TransformerCutsGivePulsesTraffic) {
  EXPECT_NEAR(28 * bytes_after(built({.source = "uvit-2.7b"}), 10) / (1 << 20), 28.22, 0.005);
  EXPECT_NEAR(28 * bytes_after(built({.source = "hunyuan-3b"}), 10) / (1 << 20), 95.29, 0.005);
}

TEST(ModelGraph, JointBlocksPassOnBothStreams) {
  const Workload sd3 = built({.source = "sd3"});
  EXPECT_EQ(sd3.layers[24].output_bytes, (4096 + 333) * 1536 * 2);
  EXPECT_EQ(sd3.layers[47].output_bytes, 4096 * 1536 * 2);
  EXPECT_EQ(sd3.layers[1].spatial,
            (SpatialTraffic{
                .attentions = 1, .heads = 24, .query_bytes = 4429 * 1536 * 2, .key_value_bytes = 4429 * 1536 * 4}));
  EXPECT_EQ(built({.source = "sd15"}).layers[1].spatial,
            (SpatialTraffic{.convolutions = 2, .border_bytes = 2 * 64 * 320 * 2}));
}

TEST(ModelGraph, RecomputingTheLossRunsTheHeadAgain) {
  const Layer head = built({.source = "llama3-8b"}).layers.back();
  const Op& product = *std::ranges::max_element(head.ops, {}, &Op::flops);
  EXPECT_EQ(head.units.at(product.unit).name, "loss");
}

TEST(ModelGraph, UViTOptionsAddTheirWeights) {
  const double width = 1152;
  const double base = parameter_count(built({.source = "uvit-h"}));
  const auto added = [&](const std::vector<std::string>& sets) {
    return parameter_count(built({.source = "uvit-h", .sets = sets})) - base;
  };
  EXPECT_EQ(added({"qkv_bias=true"}), 29 * 3 * width);
  EXPECT_EQ(added({"mlp_time_embed=true"}), 8 * width * width + 5 * width);
  EXPECT_EQ(added({"conv=true"}), 4 * 4 * 9 + 4);
  EXPECT_EQ(added({"skip=false"}), -14 * (2 * width + 1) * width);
  EXPECT_EQ(added({"img_size=64"}), (1024 - 256) * width);
  EXPECT_EQ(added({"num_classes=-1"}), -1002 * width);
  EXPECT_EQ(added({"num_classes=-1", "clip_dim=768"}), (769 + 77 - 1002) * width);
}

TEST(ModelGraph, UnitsHoldWhatTheyMake) {
  const Workload llama = built({.source = "llama2-70b"});
  const auto unit_bytes = [](const Layer& layer) {
    std::vector<double> per_element;
    per_element.reserve(layer.units.size());
    for (const Unit& unit : layer.units) per_element.push_back(std::round(unit.saved_bytes / (4096 * 8192) * 4) / 4);
    return per_element;
  };
  // The norm, values, rotated queries and keys, and attention; the norm, two projections and the activation.
  EXPECT_THAT(unit_bytes(llama.layers[1]), ElementsAre(8, 0.25, 2, 0.25, 2));
  EXPECT_THAT(unit_bytes(llama.layers[2]), ElementsAre(8, 7, 7, 14));
  for (const Op& op : llama.layers[1].ops) {
    if (op.kind == OpKind::attention) {
      EXPECT_TRUE(op.causal && llama.layers[1].units[op.unit].selective);
    }
  }
  // No backward needs the second projection or the residual sum.
  const std::vector<Op>& ops = llama.layers[2].ops;
  EXPECT_EQ(ops.back().unit, -1);
  EXPECT_EQ(ops[ops.size() - 2].unit, -1);
  EXPECT_NE(ops[ops.size() - 3].unit, -1);
}

// Megatron's closed forms for a block's activations, which leave out the norms' statistics.
TEST(TensorParallel, SavesMegatronsActivations) {
  const double s = 2048, h = 12288, a = 96, t = 8;
  const auto block_bytes = [&](int tp, bool sequence_parallel, bool selective) {
    const Workload gpt = built({.source = "gpt3-175b",
                                .tensor_parallel = tp,
                                .sequence_parallel = sequence_parallel,
                                .attention = AttentionKernel::plain,
                                .kernels = KernelSet::fused});
    double bytes = gpt.layers[1].saved_bytes + gpt.layers[2].saved_bytes;
    for (const Unit& unit : gpt.layers[1].units) bytes -= selective && unit.selective ? unit.saved_bytes : 0;
    return bytes / (s * h);
  };
  EXPECT_NEAR(block_bytes(1, false, false), 34 + 5 * a * s / h, 0.002);
  EXPECT_NEAR(block_bytes(8, false, false), 10 + 24 / t + 5 * a * s / (h * t), 0.002);
  EXPECT_NEAR(block_bytes(8, true, false), 34 / t + 5 * a * s / (h * t), 0.002);
  EXPECT_NEAR(block_bytes(8, false, true), 10 + 24 / t, 0.002);
  EXPECT_NEAR(block_bytes(8, true, true), 34 / t, 0.002);
}

TEST(TensorParallel, EachHalfBlockReducesOnceEachWay) {
  const double hidden = 4096.0 * 8192 * 2;
  const Workload plain = built({.source = "llama2-70b", .tensor_parallel = 4});
  const Workload scattered = built({.source = "llama2-70b", .tensor_parallel = 4, .sequence_parallel = true});
  using Sum = LayerCollective;
  for (const int layer : {1, 2}) {
    EXPECT_THAT(plain.layers[layer].collectives,
                ElementsAre(Sum{Collective::all_reduce, hidden, true}, Sum{Collective::all_reduce, hidden, false}));
    EXPECT_THAT(scattered.layers[layer].collectives,
                ElementsAre(Sum{Collective::all_gather, hidden, false}, Sum{Collective::reduce_scatter, hidden, true},
                            Sum{Collective::reduce_scatter, hidden, false}, Sum{Collective::all_gather, hidden, true}));
    EXPECT_EQ(plain.layers[layer].output_bytes, hidden);
    EXPECT_EQ(scattered.layers[layer].output_bytes, hidden / 4);
  }
}

TEST(TensorParallel, DividesTheWorkOfEveryTransformer) {
  for (const char* name : {"sd3", "flux", "pixart", "hunyuan-dit", "uvit-h", "gpt2-large", "llama3-8b"}) {
    SCOPED_TRACE(name);
    const Workload whole = built({.source = name});
    const Workload half = built({.source = name, .tensor_parallel = 2, .sequence_parallel = true});
    EXPECT_NEAR(forward_flops(half) / forward_flops(whole), 0.5, 0.002);
    EXPECT_NEAR(saved_bytes(half) / saved_bytes(whole), 0.5, 0.002);
    EXPECT_NEAR(parameter_count(half) / parameter_count(whole), 0.52, 0.025);
  }
}

TEST(TensorParallel, DividesTheBlocksOfTheVideoModelsAndTheNewerTransformers) {
  for (const char* name :
       {"wan-i2v-14b", "hunyuan-video", "cogvideox-5b", "qwen-image", "flux2-klein", "sana", "lumina2", "dit-xl"}) {
    SCOPED_TRACE(name);
    const Workload whole = built({.source = name});
    const Workload half = built({.source = name, .tensor_parallel = 2, .sequence_parallel = true});
    EXPECT_NEAR(forward_flops(half) / forward_flops(whole), 0.5, 0.005);
    EXPECT_NEAR(saved_bytes(half) / saved_bytes(whole), 0.5, 0.015);
    EXPECT_NEAR(parameter_count(half) / parameter_count(whole), 0.53, 0.03);
    EXPECT_FALSE(half.layers[half.layer_count() / 2].collectives.empty());
  }
}

TEST(ModelGraph, RecomputingEveryUnitStillKeepsTheLayersInput) {
  for (const WorkloadRequest& request :
       {WorkloadRequest{.source = "wan-1.3b"},
        {.source = "qwen-image", .lora_rank = 4, .precision_mode = PrecisionMode::autocast},
        {.source = "sd3", .precision_mode = PrecisionMode::autocast}}) {
    const Workload model = built(request);
    const Layer& layer = model.layers[3];
    ASSERT_FALSE(layer.saves_input) << request.source;
    // Keeping the modulation, which reads no tokens, does not spare the input.
    Recompute rest;
    for (std::size_t unit = 0; unit < layer.units.size(); ++unit)
      rest.units |= std::uint64_t{layer.units[unit].name != "modulation"} << unit;
    EXPECT_NEAR(cost::kept_bytes(model, 3, rest, true) / model.layers[2].output_bytes, 1, 0.01) << request.source;
  }
}

TEST(ModelGraph, EveryTransformerSaysWhatItsAttentionExchanges) {
  const SpatialTraffic llama = built({.source = "llama3-8b", .context = 1000}).layers[1].spatial;
  EXPECT_EQ(llama, (SpatialTraffic{1, 32, 1000 * 4096 * 2, 2 * 1000 * 1024 * 2}));
  // 21 × 30 × 52 tokens. The attention to the text exchanges nothing.
  const SpatialTraffic wan = built({.source = "wan-1.3b"}).layers[1].spatial;
  EXPECT_EQ(wan, (SpatialTraffic{1, 12, 32760 * 1536 * 2, 2 * 32760 * 1536 * 2}));
}

TEST(TensorParallel, PadsAndSplitsATiedVocabulary) {
  const Workload gpt = built({.source = "gpt3-175b", .tensor_parallel = 8});
  EXPECT_EQ(gpt.layers.back().tied_to, 0);
  EXPECT_EQ(gpt.layers.back().tied_parameters, 51200 * 12288.0 / 8);
  EXPECT_EQ(gpt.layers.front().parameters, gpt.layers.back().tied_parameters + 2048 * 12288);
}

TEST(TensorParallel, SaysWhyItCannotSplit) {
  EXPECT_THAT(load_workload({.source = "sdxl", .tensor_parallel = 2}).why().reason, HasSubstr("UNets"));
  EXPECT_THAT(load_workload({.source = "sd3", .tensor_parallel = 16}).why().reason, HasSubstr("24 attention heads"));
  EXPECT_THAT(load_workload({.source = "llama2-70b", .tensor_parallel = 16}).why().reason, HasSubstr("8 key-value"));
  EXPECT_THAT(load_workload({.source = "tiny-unet", .tensor_parallel = 2}).why().reason, HasSubstr("trace"));
}

TEST(TrainingOptions, SetTheBytesOfAParameter) {
  const auto bytes = [](WorkloadRequest request) {
    request.source = "uvit-h";
    return built(request).parameter_bytes;
  };
  EXPECT_EQ(bytes({}), (ParameterBytes{.weight = 2, .gradient = 2, .optimizer = 12}));
  EXPECT_EQ(bytes({.precision = 32}), (ParameterBytes{.weight = 4, .gradient = 4, .optimizer = 8}));
  EXPECT_EQ(bytes({.gradient_precision = 32, .ema = true}),
            (ParameterBytes{.weight = 2, .gradient = 4, .optimizer = 16}));
  EXPECT_EQ(bytes({.optimizer = Optimizer::adam_8bit}), (ParameterBytes{.weight = 2, .gradient = 2, .optimizer = 6}));
  EXPECT_EQ(bytes({.optimizer = Optimizer::sgd_momentum}),
            (ParameterBytes{.weight = 2, .gradient = 2, .optimizer = 8}));
  EXPECT_EQ(bytes({.precision = 32, .optimizer = Optimizer::sgd}),
            (ParameterBytes{.weight = 4, .gradient = 4, .optimizer = 0}));
  EXPECT_EQ(built({.source = "tiny-unet", .optimizer = Optimizer::sgd}).parameter_bytes,
            (ParameterBytes{.weight = 2, .gradient = 2, .optimizer = 4}));
}

TEST(TrainingOptions, LoraTrainsOnlyItsAdapters) {
  const Workload attention = built({.source = "llama3-8b", .lora_rank = 8});
  const double adapters = 32 * 8 * (2 * (4096 + 4096) + 2 * (4096 + 1024));
  EXPECT_EQ(trained_parameters(attention), adapters);
  EXPECT_FALSE(attention.layers[0].output_gradient);
  EXPECT_TRUE(attention.layers[1].output_gradient);
  for (const Op& op : attention.layers[2].ops) EXPECT_EQ(op.weight_grad, 0);

  const Workload all =
      built({.source = "llama3-8b", .lora_rank = 8, .lora_targets = LoraTargets::attention_and_feed_forward});
  EXPECT_EQ(trained_parameters(all), adapters + 32 * 8 * 3 * (4096 + 14336));
}

TEST(ModelGraph, EachPairOfInnerBlocksAddsFiveResnetsAndThreeSkips) {
  const Workload plain = built({.source = "sd21", .latent = Latent{32, 32}});
  for (const auto& [preset, pairs] : {std::pair{"sd2-1.7b", 4}, {"sd2-2.5b", 8}, {"sd2-4.6b", 18}, {"sd2-7.2b", 30}}) {
    const Workload enlarged = built({.source = preset});
    EXPECT_EQ(parameter_count(enlarged), 865'910'724 + pairs * 209'771'520.0);
    EXPECT_EQ(enlarged.layer_count(), plain.layer_count() + 5 * pairs);
    const std::vector<Edge> skips = edges_of(enlarged, EdgeKind::skip);
    EXPECT_EQ(std::ssize(skips), 12 + 3 * pairs);
    EXPECT_EQ(skips.back().bytes, 4 * 4 * 1280 * 2);
    EXPECT_EQ(workload::parse_trace(workload::trace_text(enlarged), "saved.yaml"), enlarged);
  }
}

TEST(TrainingOptions, TheTextsGradientGoesBackOnlyIfAskedFor) {
  const auto text_gradient = [](const Workload& workload) {
    return std::ranges::find(workload.edges, "text", &Edge::name)->gradient;
  };
  const auto backward_flops = [](const Workload& workload) {
    double flops = 0;
    for (const Layer& layer : workload.layers) {
      for (const Op& op : layer.ops) flops += op.flops * (op.input_grad + op.weight_grad);
    }
    return flops;
  };
  const Workload plain = built({.source = "sd21"});
  const Workload asked = built({.source = "sd21", .context_gradient = true});
  EXPECT_FALSE(text_gradient(plain));
  EXPECT_TRUE(text_gradient(asked));
  // The input gradients of a key and a value projection in each of 16 cross-attentions.
  constexpr double widths = 5 * 320 + 5 * 640 + 6 * 1280;
  EXPECT_DOUBLE_EQ(backward_flops(asked) - backward_flops(plain), 2 * (2 * 77 * 1024 * widths));
  for (const char* preset : {"flux", "sd3", "pixart", "hunyuan-dit", "svd"})
    EXPECT_GT(backward_flops(built({.source = preset, .context_gradient = true})),
              backward_flops(built({.source = preset})))
        << preset;
  EXPECT_TRUE(text_gradient(built({.source = "tiny-unet", .context_gradient = true})));
}

TEST(TrainingOptions, AFrozenEncoderHasNoBackward) {
  const Workload sd15 = built({.source = "sd15", .freeze = {"conv_in", "down_blocks"}});
  for (const Layer& layer : sd15.layers) {
    const bool frozen = layer.name == "conv_in" || layer.name.starts_with("down_blocks.");
    EXPECT_EQ(layer.frozen_parameters, frozen ? layer.parameters : 0) << layer.name;
    EXPECT_EQ(layer.saved_bytes == 0, frozen) << layer.name;
    EXPECT_EQ(layer.output_gradient, !frozen) << layer.name;
  }
  for (const Edge& skip : edges_of(sd15, EdgeKind::skip)) EXPECT_FALSE(skip.gradient);
}

}  // namespace
}  // namespace bubblesim
