#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "sim/importer/importer.hpp"
#include "study/request/cluster.hpp"
#include "study/request/declare.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::commands {
namespace {

std::vector<OptionGroup> generate_groups() {
  std::vector<OptionGroup> groups = cluster_groups();
  groups.front().options.push_back(price_option());
  groups.front().options.push_back({"out", "FILE", "Write the XML here and not to standard output"});
  return groups;
}

/// The table of a node says what its GPUs and their links are.
std::vector<OptionGroup> import_groups() {
  std::vector<OptionGroup> groups = generate_groups();
  std::vector<Option>& node = std::ranges::find(groups, "Node", &OptionGroup::title)->options;
  std::erase_if(node, [](const Option& option) {
    return option.name == "gpus-per-node" || option.name == "intra-node" || option.name == "intra-rate";
  });
  node.insert(
      node.begin(),
      {{"nccl", "LOG", "Fit rates and latencies to one run of nccl-tests, such as all_reduce_perf; may repeat", true},
       {"nvlink-hosts", "N", "Hosts that share their NVSwitches, as in an NVL72 rack (default: as a log shows, or 1)"},
       declare("nvlink-rate", &platform::ClusterSpec::intra_rate, link_rate(),
               "Of one NVLink or XGMI link (default: the profile's)")});
  std::ranges::find(groups.back().options, "nics", &Option::name)->help =
      "NICs per node, each shared by neighbouring GPUs (default: those nearest to the GPUs)";
  return groups;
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
  const Request request = read_request(options, command.groups);
  platform::ClusterSpec spec = requested_cluster(request);
  spec.price = request.platform.price;
  spec.notes = {fmt::format("From 'bubblesim platform {}' with{}.", command.name, flags_given(options)),
                "Rates are per direction, and are used as written."};
  return spec;
}

void deliver_xml(const Options& options, const std::string& xml) {
  // Extreme flags can give figures that a platform may not hold.
  for (const std::string& note : parse_platform(xml, "the generated XML").notes) warn_once(note);
  if (const auto path = options.text("out")) return write_file(*path, xml);
  output::print(xml);
}

void run_generate(const Options& options) {
  deliver_xml(options, platform::generate_platform(cluster_from(options, generate_command())));
}

void run_import(const Options& options) {
  const auto path = options.text("topo");
  if (!path)
    throw InputError(
        "give a file with the output of 'nvidia-smi topo -m' or 'rocm-smi --showtopo', or - for standard input");
  const platform::ClusterSpec spec = cluster_from(options, import_command());
  const importer::TopoMatrix matrix =
      importer::parse_topo_matrix(read_text(*path == "-" ? "/dev/stdin" : *path), *path);
  const auto read_log = [&](const std::string& log) {
    return importer::parse_nccl_log(read_text(log), log, matrix.gpus);
  };
  std::optional<int> nvlink_hosts;
  if (const auto hosts = options.text("nvlink-hosts")) {
    nvlink_hosts = parse_integer(*hosts, 1, platform::most_gpus_per_node, options.place("nvlink-hosts"));
  }
  const importer::ImportedPlatform imported =
      importer::import_platform(matrix, spec, transformed(options.texts("nccl"), read_log), nvlink_hosts);
  deliver_xml(options, imported.xml);
  for (const std::string& line : imported.report) std::fputs((printable(line) + '\n').c_str(), stderr);
}

}  // namespace

frame::Command import_command() {
  return {.name = "import",
          .summary = "Print the XML of a cluster from the output of 'nvidia-smi topo -m' or rocm-smi",
          .examples = {"bubblesim platform import topo.txt --gpu v100 --nodes 2 > cluster.xml",
                       "nvidia-smi topo -m | bubblesim platform import - --gpu a100 --nodes 4 --nccl allreduce.log"},
          .arguments = {{"topo", "FILE", "The table of one node; - for standard input"}},
          .groups = import_groups(),
          .run = run_import};
}

frame::Command generate_command() {
  return {.name = "generate",
          .summary = "Print the XML of a cluster of equal nodes",
          .examples = {"bubblesim platform generate --gpu h100 --nodes 4 --nics 8 --nic-rate 400Gbps > cluster.xml",
                       "bubblesim platform generate --gpu a5000 --gpus-per-node 4 --intra-node nvlink-pairs"},
          .groups = generate_groups(),
          .run = run_generate};
}

}  // namespace bubblesim::commands
