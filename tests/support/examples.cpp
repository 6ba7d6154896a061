#include "tests/support/examples.hpp"

#include <fmt/core.h>

namespace bubblesim::testing {
namespace {

std::string cluster_xml(int number, int gpus, const ToyNode& node) {
  return fmt::format(
      R"(<cluster id="n{0}" prefix="n{0}g" suffix="" radical="0-{1}" speed="100Tf" bw="{2}Bps" lat="{3}s" )"
      R"(router_id="r{0}"><prop id="memory" value="{4}"/></cluster>)",
      number, gpus - 1, node.rate, node.latency / 2, node.memory_bytes);
}

Platform platform_of(const std::string& body) {
  Platform platform = parse_platform(
      R"(<platform version="4.1"><zone id="world" routing="Floyd">)" + body + "</zone></platform>", "test.xml");
  platform.collectives = CollectiveModel::ring;
  return platform;
}

}  // namespace

Workload chain(const std::vector<double>& forward_seconds, double output_bytes) {
  Workload workload{.name = "chain"};
  for (double seconds : forward_seconds) {
    const int index = workload.layer_count();
    workload.layers.push_back({.name = fmt::format("l{}", index),
                               .block = index,
                               .timings = {{.forward = seconds, .backward = 2 * seconds, .weight_grad = seconds}},
                               .output_bytes = output_bytes});
  }
  return workload;
}

Workload unet(const ToyUNet& shape) {
  const auto [layers, forward_seconds, output_bytes] = shape;
  Workload workload = chain(std::vector(layers, forward_seconds), output_bytes);
  for (int i = 0; i < layers / 2; ++i)
    workload.edges.push_back({.from = i, .to = {layers - 1 - i}, .bytes = output_bytes});
  return workload;
}

Platform switched(int gpus, const ToyNode& node) { return platform_of(cluster_xml(0, gpus, node)); }

Platform shared_nic(const ToyCluster& cluster) {
  std::string zones = R"(<zone id="fabric" routing="Full"><router id="switch"/></zone>)";
  std::string links;
  std::string routes;
  for (int node = 0; node < cluster.nodes; ++node) {
    zones += cluster_xml(node, cluster.gpus_per_node, {.rate = cluster.inner_rate});
    links += fmt::format(R"(<link id="nic{}" bandwidth="{}Bps" latency="0s" sharing_policy="SPLITDUPLEX"/>)", node,
                         cluster.nic_rate);
    routes += fmt::format(R"(<zoneRoute src="n{0}" dst="fabric" gw_src="r{0}" gw_dst="switch">)"
                          R"(<link_ctn id="nic{0}" direction="UP"/></zoneRoute>)",
                          node);
  }
  return platform_of(zones + links + routes);
}

}  // namespace bubblesim::testing
