#include <fmt/core.h>

#include <cstdio>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/files.hpp"
#include "sim/core/limits.hpp"
#include "sim/platform/importer.hpp"
#include "study/request/declare.hpp"

namespace bubblesim::commands {
namespace {

double parse_ratio(std::string_view text, const Place& place) {
  const std::vector<std::string> sides = split(text, ":");
  return sides.size() == 2 ? parse_number(sides[0], place) / parse_number(sides[1], place) : parse_number(text, place);
}

OptionGroup cluster_options() {
  return {"Cluster",
          {declare("gpu", &platform::ClusterSpec::gpu, any_text("NAME|FILE"),
                   "The GPU: a profile that 'bubblesim platform' lists, or a profile file"),
           declare("nodes", &platform::ClusterSpec::nodes, whole_number(1, limits::gpus), "Nodes (default 1)"),
           declare("speed", &platform::ClusterSpec::speed, ValueType<double>{"FLOPS", parse_flops},
                   "The GPU's dense 16-bit peak, such as 312Tf (default: the profile's)"),
           declare("memory", &platform::ClusterSpec::memory, gpu_memory(),
                   "The GPU's memory, such as 40GiB (default: the profile's)"),
           {"out", "FILE", "Write the XML here and not to standard output"}}};
}

std::vector<Option> node_link_options() {
  return {declare("intra-latency", &platform::ClusterSpec::intra_latency, link_latency(),
                  "From one GPU of a node to another (default 4us)"),
          declare("pcie-rate", &platform::ClusterSpec::pcie_rate, link_rate(),
                  "Of a GPU's PCIe slot (default: the profile's)"),
          declare("bridge-rate", &platform::ClusterSpec::bridge_rate, link_rate(),
                  "Between a node's CPU sockets (default: 3/4 of the PCIe rate)")};
}

OptionGroup network_options(const std::string& usual_nics) {
  return {
      "Network",
      {declare("nics", &platform::ClusterSpec::nics, whole_number(1, platform::most_gpus_per_node),
               "NICs per node, each shared by neighbouring GPUs (default: " + usual_nics + ")"),
       declare("nic-rate", &platform::ClusterSpec::nic_rate, link_rate(),
               "Of each NIC, per direction (default 100Gbps)"),
       declare("network-latency", &platform::ClusterSpec::network_latency, link_latency(),
               "From a GPU to one in another node (default 6us; about 30us for TCP)"),
       declare("oversubscription", &platform::ClusterSpec::oversubscription, ValueType<double>{"RATIO", parse_ratio},
               "A switch's NICs together over its uplink, such as 4 or 4:1 (default 1)"),
       declare("nodes-per-switch", &platform::ClusterSpec::nodes_per_switch, whole_number(1, limits::gpus),
               "With oversubscription (default: half the nodes, at most 32)")}};
}

/// The flags given, in a form that a shell would take.
std::string flags_given(const Options& options) {
  std::string text;
  for (const auto& [name, value, place] : options) {
    if (name != "out")
      text += fmt::format(" {}={}", name, value.find(' ') != std::string::npos ? "'" + value + "'" : value);
  }
  return text;
}

platform::ClusterSpec cluster_from(const Options& options, const frame::Command& command) {
  options.required("gpu");
  platform::ClusterSpec spec = read_request(options, command.groups).platform.cluster;
  if (spec.nodes == 1 && spec.oversubscription != 1) {
    throw InputError(options.place("oversubscription"), "one node has no network; give --nodes, or drop this");
  }
  if (spec.nodes_per_switch && !options.has("oversubscription")) {
    throw InputError(options.place("nodes-per-switch"), "switches limit nothing without --oversubscription; add it");
  }
  spec.notes = {fmt::format("From 'bubblesim platform {}' with{}.", command.name, flags_given(options)),
                "Rates are per direction, and are used as written."};
  return spec;
}

void deliver_xml(const Options& options, const std::string& xml) {
  // Extreme flags can give figures that a platform may not hold.
  parse_platform(xml, "the generated XML");
  if (const auto path = options.text("out")) return write_file(*path, xml);
  output::print(xml);
}

void run_generate(const Options& options) {
  deliver_xml(options, platform::generate_platform(cluster_from(options, generate_command())));
}

void run_import(const Options& options) {
  const auto path = options.text("topo");
  if (!path) throw InputError("give a file with the output of 'nvidia-smi topo -m', or - for standard input");
  const platform::ClusterSpec spec = cluster_from(options, import_command());
  const platform::TopoMatrix matrix =
      platform::parse_topo_matrix(read_text(*path == "-" ? "/dev/stdin" : *path), *path);
  const auto read_log = [&](const std::string& log) {
    return platform::parse_nccl_log(read_text(log), log, matrix.gpus);
  };
  const platform::ImportedPlatform imported =
      platform::import_platform(matrix, spec, transformed(options.texts("nccl"), read_log));
  deliver_xml(options, imported.xml);
  for (const std::string& line : imported.report) std::fputs((printable(line) + '\n').c_str(), stderr);
}

}  // namespace

frame::Command import_command() {
  OptionGroup node{"Node",
                   {{"nccl", "LOG",
                     "Fit rates and latency to all_reduce_perf's output: from one node, several, or one of each", true},
                    declare("nvlink-rate", &platform::ClusterSpec::intra_rate, link_rate(),
                            "Of one NVLink (default: the profile's)")}};
  for (const Option& option : node_link_options()) node.options.push_back(option);
  return {.name = "import",
          .summary = "Print the XML of a cluster from the output of 'nvidia-smi topo -m'",
          .examples = {"bubblesim platform import topo.txt --gpu v100 --nodes 2 > cluster.xml",
                       "nvidia-smi topo -m | bubblesim platform import - --gpu a100 --nodes 4 --nccl allreduce.log"},
          .arguments = {{"topo", "FILE", "The table of one node; - for standard input"}},
          .groups = {cluster_options(), node, network_options("those nearest to the GPUs")},
          .run = run_import};
}

frame::Command generate_command() {
  OptionGroup node{"Node",
                   {declare("gpus-per-node", &platform::ClusterSpec::gpus_per_node,
                            whole_number(1, platform::most_gpus_per_node), "GPUs in each node (default 8)"),
                    declare("intra-node", &platform::ClusterSpec::intra_node, one_of(platform::intra_node_names),
                            "How they are joined (default: the GPU's usual way)"),
                    declare("intra-rate", &platform::ClusterSpec::intra_rate, link_rate(),
                            "Of an NVSwitch port, a pair's bridge, one mesh link or a PCIe slot")}};
  for (const Option& option : node_link_options()) node.options.push_back(option);
  return {.name = "generate",
          .summary = "Print the XML of a cluster of equal nodes",
          .examples = {"bubblesim platform generate --gpu h100 --nodes 4 --nics 8 --nic-rate 400Gbps > cluster.xml",
                       "bubblesim platform generate --gpu a5000 --gpus-per-node 4 --intra-node nvlink-pairs"},
          .groups = {cluster_options(), node, network_options("1")},
          .run = run_generate};
}

}  // namespace bubblesim::commands
