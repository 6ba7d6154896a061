#include "tests/support/examples.hpp"

#include <fmt/core.h>

namespace bubblesim::testing {
namespace {

std::string cluster_xml(int node, int gpus, double rate, double latency, double memory_bytes) {
  return fmt::format(
      R"(<cluster id="n{0}" prefix="n{0}g" suffix="" radical="0-{1}" speed="100Tf" bw="{2}Bps" lat="{3}s" )"
      R"(router_id="r{0}"><prop id="memory" value="{4}"/></cluster>)",
      node, gpus - 1, rate, latency / 2, memory_bytes);
}

Platform platform_of(const std::string& body) {
  return parse_platform(R"(<platform version="4.1"><zone id="world" routing="Floyd">)" + body + "</zone></platform>",
                        "test.xml");
}

}  // namespace

Workload chain(const std::vector<double>& forward_seconds, double output_bytes) {
  Workload workload{.name = "chain"};
  for (double seconds : forward_seconds) {
    const int index = workload.layer_count();
    workload.layers.push_back({.name = fmt::format("l{}", index),
                               .block = index,
                               .timings = {{1, seconds, 2 * seconds, seconds}},
                               .output_bytes = output_bytes});
  }
  return workload;
}

Workload unet(int layers, double forward_seconds, double output_bytes) {
  Workload workload = chain(std::vector(layers, forward_seconds), output_bytes);
  for (int i = 0; i < layers / 2; ++i)
    workload.edges.push_back({.from = i, .to = {layers - 1 - i}, .bytes = output_bytes});
  return workload;
}

Platform switched(int gpus, double rate, double latency, double memory_bytes) {
  return platform_of(cluster_xml(0, gpus, rate, latency, memory_bytes));
}

Platform shared_nic(int nodes, int gpus, double nic_rate, double inner_rate) {
  std::string zones = R"(<zone id="fabric" routing="Full"><router id="switch"/></zone>)";
  std::string links;
  std::string routes;
  for (int node = 0; node < nodes; ++node) {
    zones += cluster_xml(node, gpus, inner_rate, 0, 1e15);
    links += fmt::format(R"(<link id="nic{}" bandwidth="{}Bps" latency="0s" sharing_policy="SPLITDUPLEX"/>)", node,
                         nic_rate);
    routes += fmt::format(R"(<zoneRoute src="n{0}" dst="fabric" gw_src="r{0}" gw_dst="switch">)"
                          R"(<link_ctn id="nic{0}" direction="UP"/></zoneRoute>)",
                          node);
  }
  return platform_of(zones + links + routes);
}

}  // namespace bubblesim::testing
