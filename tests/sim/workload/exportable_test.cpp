#include "sim/plan/exportable.hpp"

#include <gmock/gmock.h>

#include <functional>

namespace bubblesim {
namespace {

/// The verdict on two stages of one layer each, after `change`.
std::string export_verdict(const std::function<void(Plan&, Layer&)>& change) {
  Workload workload{.layers = {{.name = "a", .module = "a"}, {.name = "b.ff", .module = "b", .units = {{"norm"}}}}};
  Plan plan{
      .stages = {{.first_layer = 0, .last_layer = 0, .device = 0}, {.first_layer = 1, .last_layer = 1, .device = 1}},
      .orders = Orders(2),
      .microbatches = 2};
  for (const int stage : {0, 1}) {
    for (const ActionKind kind : {ActionKind::forward, ActionKind::backward}) {
      plan.orders[stage].insert(plan.orders[stage].end(), {{kind, stage, 0}, {kind, stage, 1}});
    }
  }
  change(plan, workload.layers[1]);
  return plan::why_not_exportable(plan, workload).value_or("exportable");
}

TEST(Exportable, AcceptsWhatTheRuntimeHonours) {
  EXPECT_EQ(export_verdict([](Plan& plan, Layer& layer) {
              plan.dp = 4;
              plan.skips = SkipRouting::direct;
              plan.sharding = Sharding::optimizer;
              plan.recompute = {{}, {.whole = true}};
              layer.continues = true;
            }),
            "exportable");
  EXPECT_EQ(export_verdict([](Plan&, Layer& layer) { layer.module.clear(); }), "exportable");
}

TEST(Exportable, RefusesTheRestWithARemedy) {
  using ::testing::HasSubstr;
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) { plan.transfers = Transfers::blocking; }), HasSubstr("overlap"));
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) { plan.tp = 2; }), HasSubstr("--tp 1"));
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) { plan.sharding = Sharding::gradients; }), HasSubstr("shard"));
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) {
                plan.dp = 4;
                plan.sharding = Sharding::optimizer;
                plan.shard_group = 2;
              }),
              HasSubstr("--shard-group"));
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) { plan.recompute = {{}, {.units = 1}}; }), HasSubstr("'b.ff'"));
  EXPECT_THAT(export_verdict([](Plan&, Layer& layer) { layer = {.name = "b.rest", .module = "b", .continues = true}; }),
              HasSubstr("--cuts"));
  EXPECT_THAT(export_verdict([](Plan& plan, Layer&) { std::swap(plan.orders[1][0], plan.orders[1][1]); }),
              HasSubstr("microbatch order"));
}

}  // namespace
}  // namespace bubblesim
