#include "sim/models/traces/what_if.hpp"

#include <gmock/gmock.h>

#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::models {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// Each block projects 100 tokens of width 64 into an attention, and was timed.
const std::string noted_trace = R"(
layers:
  - &block
    name: first
    parameters: 4096
    output_bytes: 12800
    saved_bytes: 50000
    forward_time: 10ms
    backward_time: 24ms
    weight_grad_time: 8ms
    saved_for:
      - {bytes: 12800, for: [weights, attention]}
      - {bytes: 7200, for: [weights]}
      - {bytes: 30000, for: [input, weights, attention]}
    ops:
      - {kind: matmul, flops: 819200, shape: [100, 64, 64], activation_bytes: 25600, weight_bytes: 8192,
         weight_grad: 1, after: [input], adapter: attention}
      - {kind: attention, flops: 2560000, activation_bytes: 51200, input_grad: 2.5}
  - {<<: *block, name: second}
  - {<<: *block, name: third}
)";

Workload what_if(const std::string& text, const WorkloadRequest& request) {
  return *adapt_trace(workload::parse_trace(text, "trace.yaml"), request);
}

std::string what_if_error(const std::string& text, const WorkloadRequest& request) {
  return testing::input_error([&] { what_if(text, request); });
}

TEST(WhatIf, NothingAskedChangesNothing) {
  EXPECT_TRUE(what_if(noted_trace, {.precision = 16}) == workload::parse_trace(noted_trace, "trace.yaml"));
}

TEST(WhatIf, AFrozenLayerKeepsOnlyWhatAPassingGradientNeeds) {
  const Workload frozen = what_if(noted_trace, {.freeze = {"first", "third"}});
  EXPECT_FALSE(frozen.layers[0].output_gradient);
  EXPECT_EQ(frozen.layers[0].saved_bytes, 0);
  EXPECT_EQ(frozen.layers[0].timings[0].backward, 0);
  EXPECT_EQ(frozen.layers[1].saved_bytes, 50000);
  EXPECT_EQ(frozen.layers[2].saved_bytes, 30000);
  EXPECT_EQ(frozen.layers[2].frozen_parameters, 4096);
  EXPECT_EQ(frozen.layers[2].timings[0].weight_grad, 0);
  EXPECT_NEAR(frozen.layers[2].timings[0].backward, 0.016, 1e-12);
}

TEST(WhatIf, LoraAddsAdaptersAndKeepsTheirInputs) {
  const Workload adapted = what_if(noted_trace, {.lora_rank = 4, .weights = WeightFormat::nf4});
  const Layer& layer = adapted.layers[1];
  EXPECT_EQ(layer.parameters, 4096 + 2 * 4 * 64);
  EXPECT_EQ(layer.quantised_parameters, 4096);
  EXPECT_EQ(weight_bytes(layer, adapted.parameter_bytes), 4096 * 0.5625 + 2 * 4 * 64 * 2);
  EXPECT_EQ(layer.saved_bytes, 12800 + 30000 + 100 * 4 * 2);
  EXPECT_EQ(forward_flops(layer), 819200 + 2560000 + 2 * 2 * 100 * 64 * 4);
  EXPECT_GT(layer.timings[0].forward, 0.01);
  EXPECT_THAT(adapted.assumptions, Contains(HasSubstr("scaled by the change in its modelled work")));
}

TEST(WhatIf, AnotherRateOfArithmeticDropsMeasuredTimes) {
  const Workload wide = what_if(noted_trace, {.precision = 32, .precision_mode = PrecisionMode::tf32});
  EXPECT_TRUE(wide.tf32 && wide.layers[0].timings.empty());
  EXPECT_EQ(wide.layers[0].output_bytes, 25600);
  EXPECT_EQ(wide.parameter_bytes, (ParameterBytes{4, 4, 8}));
  EXPECT_THAT(wide.assumptions, Contains(HasSubstr("timed at another precision")));
}

TEST(WhatIf, ARecordedFormReplacesTheEstimate) {
  const std::string ops = "ops: [{kind: matmul, flops: 1000, activation_bytes: 8}]";
  const std::string trace = "layers: [{name: a, parameters: 5, saved_bytes: 100, " + ops + "}]\n" +
                            "forms: [{precision_bits: 32, layers: [{name: a, saved_bytes: 170, " + ops + "}]}]\n";
  const Workload wide = what_if(trace, {.precision = 32});
  EXPECT_EQ(saved_bytes(wide), 170);
  EXPECT_EQ(parameter_count(wide), 5);
  EXPECT_TRUE(wide.assumptions.empty());

  std::string edited = trace;
  edited.replace(edited.find("1000"), 4, "2000");
  EXPECT_THAT(what_if_error(edited, {.precision = 32}), HasSubstr("remove 'forms'"));
}

TEST(WhatIf, ATraceWithoutNotesIsEstimatedFromAboveAndSaysSo) {
  const WorkloadRequest flux{.source = "flux", .sets = {"num_layers=1", "num_single_layers=1"}};
  WorkloadRequest with_lora = flux;
  with_lora.lora_rank = 8;
  const Workload built_in = *load_workload(with_lora);
  const Workload traced = what_if(workload::trace_text(*load_workload(flux)), {.lora_rank = 8});
  EXPECT_EQ(parameter_count(traced), parameter_count(built_in));
  EXPECT_EQ(forward_flops(traced), forward_flops(built_in));
  EXPECT_NEAR(saved_bytes(traced) / saved_bytes(built_in), 1.25, 0.25);
  EXPECT_THAT(traced.assumptions, Contains(HasSubstr("estimated from the shapes")));
}

TEST(WhatIf, ATracesEncodersStayUnlessTheyAreDeclined) {
  const std::string trace = noted_trace + "encoders: [{name: text, job: encodes_text, working_bytes: 5}]\n";
  EXPECT_EQ(what_if(trace, {}).encoders.at(0).working_bytes, 5);
  EXPECT_EQ(what_if(trace, {.encoders = EncoderUse::resident}).encoders.at(0).working_bytes, 0);
  EXPECT_TRUE(what_if(trace, {.places = {{"encoders", {}}}, .encoders = EncoderUse::none}).encoders.empty());
}

TEST(WhatIf, WhatATraceCannotTellIsRefusedByName) {
  const std::string times = "layers: [{name: a, forward_time: 1ms, parameters: 10}]";
  EXPECT_THAT(what_if_error(times, {.lora_rank = 4}), HasSubstr("--lora: "));
  EXPECT_THAT(what_if_error(times, {.precision = 32}), HasSubstr("--precision: "));
  EXPECT_THAT(what_if_error(times, {.kernels = KernelSet::fused}), HasSubstr("--kernels: "));
  EXPECT_THAT(what_if_error(times, {.weights = WeightFormat::fp8}), HasSubstr("cannot be trained"));
  EXPECT_THAT(what_if_error(times, {.freeze = {"a"}}), HasSubstr("no weight is left"));
  EXPECT_THAT(what_if_error(times, {.freeze = {"b"}}), HasSubstr("matches no layer"));
  EXPECT_THAT(what_if_error(times, {.resolution = Latent{64, 64}}), HasSubstr("--resolution: "));
  EXPECT_THAT(what_if_error(times, {.encoders = EncoderUse::step}), HasSubstr("--encoders: "));
  const Workload served = what_if(times, {.weights = WeightFormat::int8, .inference = true});
  EXPECT_NEAR(weight_bytes(served.layers[0], served.parameter_bytes), 10, 0.1);
}

}  // namespace
}  // namespace bubblesim::models
