#include "tests/planners/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/simulate.hpp"

namespace bubblesim::testing {

Outcome<Planned> plan_named(const std::string& strategy, const Job& job) {
  return make_plan(row_named(strategies(), strategy, "strategy", {}), job);
}

double seconds_of(const std::string& strategy, const Job& job) {
  return simulate(plan_named(strategy, job)->plan, job.workload, job.engine).metrics.seconds;
}

partition::Cuts cuts_of(const std::vector<Stage>& stages) {
  partition::Cuts cuts;
  for (std::size_t s = 1; s < stages.size(); ++s) cuts.push_back(stages[s].first_layer);
  return cuts;
}

Workload draw_uneven_workload(int layers) {
  Workload workload{.name = "random"};
  for (int i = 0; i < layers; ++i) {
    const double saved = 1e6 * draw(4, 43);
    Layer layer{.name = fmt::format("l{}", i),
                .block = i,
                .parameters = 1e5 * draw(0, 9),
                .output_bytes = 1e5 * draw(0, 19),
                .saved_bytes = saved};
    for (int unit = 0; unit < 2; ++unit) {
      layer.units.push_back({fmt::format("u{}", unit), saved / (2 + unit), unit == 1});
      layer.ops.push_back({.kind = OpKind::matmul, .flops = 1e10 * draw(1, 9), .weight_grad = 1, .unit = unit});
    }
    const double forward = 1e-3 * draw(1, 9);
    if (one_in(2)) layer.timings = {{1, forward, 2 * forward, forward * draw_share(), forward * (i % 3) / 4}};
    workload.layers.push_back(layer);
  }
  workload.edges.push_back({EdgeKind::conditioning, "time", 0, {layers / 2, layers - 1}, 1e4, one_in(2)});
  const bool nested = !one_in(3);
  for (int from = 0; from < layers / 2 - 1; from += draw(1, 3)) {
    const int to = nested ? layers - 1 - from : draw(from + 1, layers - 1);
    workload.edges.push_back({.from = from, .to = {to}, .bytes = workload.layers[from].output_bytes});
  }
  return workload;
}

Workload draw_wild_workload(int layers) {
  Workload workload = draw_uneven_workload(layers);
  for (Layer& layer : workload.layers) {
    layer.parameters = draw_from(std::array{0.0, 1e5, 2e6, 1e7});
    layer.output_bytes = draw_from(std::array{0.0, 1e4, 4e5, 2e6, 8e6});
    const double scale = draw_from(std::array{1.0, 0.0, 0.05, 3.0, 8.0});
    layer.saved_bytes *= scale;
    for (Unit& unit : layer.units) unit.saved_bytes *= scale;
    layer.workspace_bytes = draw_from(std::array{0.0, 0.0, 1e7, 1e8});
  }
  for (Edge& edge : workload.edges) {
    if (edge.kind == EdgeKind::skip) edge.bytes = workload.layers[edge.from].output_bytes;
  }
  return workload;
}

Platform two_nodes(int gpus, double memory_bytes, double second_speed, double nic_rate) {
  std::string xml = R"(<platform version="4.1"><zone id="world" routing="Full">)";
  for (int node = 0; node < 2; ++node) {
    xml += fmt::format(
        R"(<cluster id="n{0}" prefix="n{0}g" suffix="" radical="0-{1}" speed="{2}Tf" bw="50GBps" lat="2us" )"
        R"(router_id="r{0}"><prop id="memory" value="{3}"/></cluster>)",
        node, gpus - 1, node == 0 ? 100 : 100 * second_speed, memory_bytes);
  }
  xml += fmt::format(R"(<link id="nic" bandwidth="{}Bps" latency="100us" sharing_policy="SPLITDUPLEX"/>)", nic_rate);
  xml += R"(<zoneRoute src="n0" dst="n1" gw_src="r0" gw_dst="r1"><link_ctn id="nic" direction="UP"/></zoneRoute>)"
         R"(</zone></platform>)";
  return parse_platform(xml, "two-nodes.xml");
}

}  // namespace bubblesim::testing
