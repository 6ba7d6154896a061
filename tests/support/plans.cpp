#include "tests/support/plans.hpp"

#include <algorithm>
#include <set>

#include "sim/plan/schedule_csv.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {

Plan plan_of(const std::string& csv, int layers) {
  const plan::Schedule schedule = plan::parse_schedule(csv, "test.csv");
  Plan plan{.orders = schedule.orders, .microbatches = schedule.microbatches};
  const int stages = static_cast<int>(schedule.devices.size());
  for (int s = 0; s < stages; ++s)
    plan.stages.push_back({s * layers / stages, (s + 1) * layers / stages - 1, schedule.devices[s]});
  return plan;
}

std::string all_forwards_first(const std::vector<int>& devices, int microbatches) {
  const int stages = static_cast<int>(devices.size());
  Orders orders(*std::max_element(devices.begin(), devices.end()) + 1);
  for (int pass = 0; pass < 2 * stages; ++pass) {
    const int stage = pass < stages ? pass : 2 * stages - 1 - pass;
    for (int m = 0; m < microbatches; ++m)
      orders[devices[stage]].push_back({pass < stages ? ActionKind::forward : ActionKind::backward, stage, m});
  }
  return plan::schedule_text(orders);
}

Workload draw_workload(int layers) {
  std::vector<double> seconds(layers);
  for (double& time : seconds) time = draw(1000, 9000) * 1e-6;
  Workload workload = chain(seconds);
  workload.edges.push_back({.kind = EdgeKind::conditioning,
                            .name = "text",
                            .from = 0,
                            .to = {layers / 2, layers - 1},
                            .bytes = 2e5,
                            .gradient = one_in(2)});
  for (int l = 0; l < layers; ++l) {
    workload.layers[l].output_bytes = draw(0, 30) * 1e5;
    workload.layers[l].saved_bytes = draw(0, 50) * 1e5;
    workload.layers[l].parameters = draw(0, 10) * 1e5;
    if (l + 2 >= layers || !one_in(2)) continue;
    workload.edges.push_back({.kind = l == 1 ? EdgeKind::residual : EdgeKind::skip,
                              .from = l,
                              .to = {draw(l + 2, layers - 1)},
                              .bytes = draw(1, 30) * 1e5});
  }
  return workload;
}

Plan draw_plan(const Workload& workload, int devices) {
  Plan plan{.orders = Orders(devices), .microbatch_size = draw(1, 2), .microbatches = draw(1, 5)};
  plan.layout = draw_from(layouts).value;
  plan.skips = draw_from(skip_routings).value;
  plan.transfers = draw_from(transfer_rules).value;
  const int stages = draw(devices, std::min(2 * devices + 1, workload.layer_count()));
  std::set<int> ends{workload.layer_count()};
  while (static_cast<int>(ends.size()) < stages) ends.insert(draw(1, workload.layer_count()));
  for (int end : ends) {
    const int s = plan.stage_count();
    plan.stages.push_back({.first_layer = s == 0 ? 0 : plan.stages.back().last_layer + 1,
                           .last_layer = end - 1,
                           .device = s < devices ? s : draw(0, devices - 1)});
  }

  // Any sequence in which actions become ready is free of deadlock.
  std::vector<Action> ready;
  ready.reserve(plan.microbatches);
  for (int m = 0; m < plan.microbatches; ++m) ready.push_back({ActionKind::forward, 0, m});
  while (!ready.empty()) {
    std::swap(ready[draw(0, static_cast<int>(ready.size()) - 1)], ready.back());
    const auto [kind, stage, m] = ready.back();
    plan.orders[plan.stages[stage].device].push_back(ready.back());
    ready.pop_back();
    const ActionKind backward = one_in(2) ? ActionKind::input_grad : ActionKind::backward;
    if (kind == ActionKind::forward)
      ready.push_back(stage + 1 < stages ? Action{kind, stage + 1, m} : Action{backward, stage, m});
    if (kind == ActionKind::input_grad) ready.push_back({ActionKind::weight_grad, stage, m});
    if ((kind == ActionKind::backward || kind == ActionKind::input_grad) && stage > 0)
      ready.push_back({backward, stage - 1, m});
  }
  return plan;
}

}  // namespace bubblesim::testing
