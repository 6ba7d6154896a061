#include <gmock/gmock.h>

#include "sim/inference/check.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/lower.hpp"
#include "sim/inference/tensors.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using OperationKind = inference::Operation::Kind;

/// Two exact steps of a four-layer model whose halves run in turn on two GPUs.
inference::InferencePlan halves_in_turn() {
  return {.gpus = 2,
          .steps = 2,
          .guidance = false,
          .operations = {{.step = 0, .gpus = {0}, .layers = {0, 1}},
                         {.step = 0, .gpus = {1}, .reads = {0}, .layers = {2, 3}},
                         {.kind = OperationKind::update, .step = 0, .gpus = {1}, .reads = {1}},
                         {.step = 1, .gpus = {0}, .reads = {2}, .layers = {0, 1}},
                         {.step = 1, .gpus = {1}, .reads = {3}, .layers = {2, 3}},
                         {.kind = OperationKind::update, .step = 1, .gpus = {1}, .reads = {4}}}};
}

template <class Change>
std::string fault_after(const Change& change) {
  static const Platform platform = testing::switched(2);
  inference::InferencePlan plan = halves_in_turn();
  change(plan);
  return inference::check_inference_plan(plan, testing::unet({.layers = 4, .forward_seconds = 1, .output_bytes = 1}),
                                         platform)
      .value_or("none");
}

TEST(InferencePlan, TheCheckerNamesTheOperationAtFault) {
  EXPECT_EQ(fault_after([](auto&) {}), "none");
  EXPECT_THAT(fault_after([](auto& plan) { plan.images = 2; }), HasSubstr("needs 4 GPUs"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[1].reads = {3}; }), HasSubstr("operation 1, in step 0"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[1].gpus = {2}; }), HasSubstr("its GPUs"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[1].layers = {3, 3}; }), HasSubstr("do not reach"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[1].layers = {2, 4}; }), HasSubstr("no such layers"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[4].reads = {0, 3}; }), HasSubstr("overlap"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[3].reads = {}; }), HasSubstr("must read the update"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[5].reads = {1}; }), HasSubstr("its own step"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[0].patch = {.index = 0, .count = 2}; }),
              HasSubstr("all the tokens"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[0].gpus = {0, 1}; }), HasSubstr("whole pass"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[0].branches = inference::Branches::both; }),
              HasSubstr("guidance"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations[0].ring = 2; }), HasSubstr("form rings"));
  EXPECT_THAT(fault_after([](auto& plan) {
                plan.operations[0].gpus = {0, 1};
                plan.operations[0].context = inference::Context::by_heads;
              }),
              HasSubstr("on as many GPUs"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.shard_weights = true; }), HasSubstr("whole model once in each step"));
  EXPECT_THAT(fault_after([](auto& plan) { plan.operations.pop_back(); }), HasSubstr("step 1 does not update"));
}

TEST(InferencePlan, AStaleReadOrAMissingBranchIsApproximate) {
  inference::InferencePlan plan = halves_in_turn();
  EXPECT_EQ(approximate_steps(plan), 0);
  plan.operations[4].reads = {0};
  EXPECT_EQ(approximate_steps(plan), 1);
  plan.guidance = true;
  EXPECT_EQ(approximate_steps(plan), 2);
}

TEST(InferenceLowering, ReadsAreMessagesOfTheTensorsThatCross) {
  const Workload workload = testing::unet({.layers = 4, .forward_seconds = 1, .output_bytes = 1e9});
  Engine engine(testing::switched(2, {.rate = 1e9, .latency = 0.25}));
  inference::InferencePlan plan = halves_in_turn();
  const Metrics exact = simulate(inference::lower_inference_plan(plan, workload, engine), engine).metrics;
  // Each step sends the activation and two skips. The latent returns once.
  EXPECT_NEAR(exact.seconds, 2 * (2 + 3.25 + 2) + 1.25, 1e-6);
  EXPECT_EQ(exact.traffic.main, 3e9);
  EXPECT_EQ(exact.traffic.skip, 4e9);

  plan.operations.insert(plan.operations.begin() + 5,
                         {.kind = OperationKind::broadcast, .step = 1, .gpus = {0, 1}, .reads = {4}});
  const Metrics shared = simulate(inference::lower_inference_plan(plan, workload, engine), engine).metrics;
  EXPECT_NEAR(shared.seconds, exact.seconds + 1.25, 1e-6);
  EXPECT_EQ(shared.traffic.main, 4e9);
}

TEST(InferenceTensors, OnlyTensorsWithAUserInTheRangeCross) {
  Workload workload = testing::chain({1, 1, 1, 1, 1, 1}, /*output_bytes=*/1);
  workload.edges = {{.kind = EdgeKind::conditioning, .from = 0, .to = {1, 4, 5}, .bytes = 10},
                    {.kind = EdgeKind::residual, .from = 1, .to = {3}, .bytes = 100},
                    {.from = 2, .to = {5}, .bytes = 1000}};
  const auto bytes = [&](inference::LayerRange from, inference::LayerRange to) {
    return inference::tensors_between(workload, from, to).value_or(Traffic{.main = -1}).total();
  };
  EXPECT_EQ(bytes({0, 1}, {2, 3}), 101);
  EXPECT_EQ(bytes({0, 1}, {4, 5}), 10);
  EXPECT_EQ(bytes({0, 5}, {4, 5}), 1011);
  EXPECT_EQ(bytes({0, 0}, {2, 3}), -1);
  EXPECT_EQ(inference::tensors_leaving(workload, {0, 1}).main, 101);
  EXPECT_EQ(inference::tensors_leaving(workload, {0, 1}).conditioning, 10);
  EXPECT_EQ(inference::tensors_leaving(workload, {2, 5}).total(), 1);
}

TEST(InferenceFootprint, SkipsWaitUntilTheirUser) {
  const Workload workload = testing::unet({.layers = 8, .forward_seconds = 1, .output_bytes = 1});
  // In layer 4: the skips of layers 0 to 2, its input, which is also the skip of layer 3, and its output.
  EXPECT_EQ(inference::working_bytes(workload, {0, 7}), 5);
  EXPECT_EQ(inference::working_bytes(workload, {7, 7}), 3);
  EXPECT_EQ(inference::working_bytes(workload, {0, 0}), 2);
}

}  // namespace
}  // namespace bubblesim
