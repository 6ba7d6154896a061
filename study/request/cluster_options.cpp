#include <fmt/core.h>

#include "sim/core/limits.hpp"
#include "study/request/declare.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::inline request {
namespace {

using platform::ClusterSpec;

double parse_ratio(std::string_view text, const Place& place) {
  const std::vector<std::string> sides = split(text, ":");
  return sides.size() == 2 ? parse_number(sides[0], place) / parse_number(sides[1], place) : parse_number(text, place);
}

std::string parse_gpu_type(const std::string& text, const Place& place) {
  // Four digits are more likely a card's number, for which the list of profiles is the better answer.
  if (!text.empty() && text.size() < 4 && text.find_first_not_of("0123456789") == std::string::npos) {
    throw InputError(place, fmt::format("{} is a count, and this takes a type such as h100; a cluster's size is "
                                        "--nodes and --gpus-per-node, and infer uses --gpus of them",
                                        in_quotes(text)));
  }
  return text;
}

OptionGroup gpu_options() {
  ValueType<std::string> type = input_file("NAME|FILE", platform::profile_names);
  type.parse = parse_gpu_type;
  return {"Cluster",
          {declare("gpu", &ClusterSpec::gpu, type,
                   "The type of GPU: a profile that 'bubblesim platform' lists, or a profile file"),
           declare("nodes", &ClusterSpec::nodes, whole_number(1, limits::gpus), "Nodes (default 1)"),
           declare("speed", &ClusterSpec::speed, ValueType<double>{"FLOPS", parse_flops},
                   "The GPU's dense 16-bit peak, such as 312Tf (default: the profile's)"),
           declare("memory", &ClusterSpec::memory, gpu_memory(),
                   "The GPU's memory, such as 40GiB (default: the profile's)")}};
}

OptionGroup node_options() {
  return {"Node",
          {declare("gpus-per-node", &ClusterSpec::gpus_per_node, whole_number(1, platform::most_gpus_per_node),
                   "GPUs in each node (default 8)"),
           declare("intra-node", &ClusterSpec::intra_node, one_of(platform::intra_node_names),
                   "How a node's GPUs are joined (default: the GPU's usual way)"),
           declare("intra-rate", &ClusterSpec::intra_rate, link_rate(),
                   "Of an NVSwitch port, a pair's bridge, one mesh link or a PCIe slot"),
           declare("intra-latency", &ClusterSpec::intra_latency, link_latency(),
                   "From one GPU of a node to another (default 4us)"),
           declare("pcie-rate", &ClusterSpec::pcie_rate, link_rate(), "Of a GPU's PCIe slot (default: the profile's)"),
           declare("bridge-rate", &ClusterSpec::bridge_rate, link_rate(),
                   "Between a node's CPU sockets (default: 3/4 of the PCIe rate)"),
           declare("host-memory-rate", &ClusterSpec::host_memory_rate, link_rate(),
                   "Into a socket's memory, and out of it (default: 7/3 of the PCIe rate)"),
           declare("p2p", &ClusterSpec::p2p, on_or_off(),
                   "Whether PCIe peers reach each other without host memory (default: the profile's)")}};
}

OptionGroup network_options() {
  return {"Network",
          {declare("nics", &ClusterSpec::nics, whole_number(1, platform::most_gpus_per_node),
                   "NICs per node, each shared by neighbouring GPUs (default 1)"),
           declare("nic-rate", &ClusterSpec::nic_rate, link_rate(), "Of each NIC, per direction (default 100Gbps)"),
           declare("network-latency", &ClusterSpec::network_latency, link_latency(),
                   "From a GPU to one in another node (default 6us; about 30us for TCP)"),
           declare("oversubscription", &ClusterSpec::oversubscription, ValueType<double>{"RATIO", parse_ratio},
                   "A switch's NICs together over its uplink, such as 4 or 4:1 (default 1)"),
           declare("nodes-per-switch", &ClusterSpec::nodes_per_switch, whole_number(1, limits::gpus),
                   "With oversubscription (default: half the nodes, at most 32)")}};
}

}  // namespace

const std::vector<OptionGroup>& cluster_groups() {
  static const std::vector<OptionGroup> groups{gpu_options(), node_options(), network_options()};
  return groups;
}

const std::vector<Option>& cluster_options() {
  static const std::vector<Option> options = options_in(cluster_groups());
  return options;
}

}  // namespace bubblesim::inline request
