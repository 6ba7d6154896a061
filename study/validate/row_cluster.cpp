#include "study/validate/row_cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "sim/core/units.hpp"
#include "study/request/groups.hpp"
#include "study/validate/vocabulary.hpp"

namespace bubblesim::validate {
namespace {

using platform::ClusterSpec;

/// Assumed per GPU where a table does not give the network's rate: 200 Gb/s.
constexpr double unstated_nic_rate = 25e9;
/// A card that is sold as 48 GB reports 45 GiB.
constexpr double capacity_tolerance = 0.12;

/// Removes what `pattern` matches, and returns the first match's first group.
std::optional<std::string> take(std::string& text, const std::regex& pattern) {
  std::smatch found;
  if (!std::regex_search(text, found, pattern)) return std::nullopt;
  std::string group = found.str(1);
  text = std::regex_replace(text, pattern, " ");
  return group;
}

std::string without_marks(std::string name) {
  std::erase_if(name, [](char c) { return std::string_view(" -(),").find(c) != std::string_view::npos; });
  return name.starts_with("rtx") ? name.substr(3) : name;
}

/// The profiles of that model, or of its PCIe card, the usual one first.
std::vector<std::string> profiles_called(const std::string& model, bool pcie) {
  static const std::regex size(R"(-\d+gb$)");
  std::vector<std::string> names = platform::profile_names();
  std::erase_if(names, [&](const std::string& name) {
    const std::string own = without_marks(std::regex_replace(name, size, ""));
    if (own != model) return !pcie || own != model + "pcie";
    return pcie && platform::load_profile(name).links.intra_node != platform::IntraNode::pcie;
  });
  return names;
}

struct NetworkCell {
  double rate = unstated_nic_rate;
  bool per_gpu = true;
};

/// "one 100 Gbit/s EDR port per node", "8 x 25GbE".
NetworkCell network_cell(const RunRow& row) {
  static const std::regex rate(R"((?:(\d{1,4}) ?(?:x|\*|×) ?)?(\d[\d.,]{0,20} ?[MGT]i?)(bE|bit|b|byte)?(/s|ps)?\b)",
                               std::regex::icase);
  static const std::regex filler(
      R"(\b(one|ports?|nics?|per (node|gpu)|ethernet|infiniband|ib|roce(v2)?|efa|[ehnx]dr)\b|[(), ])");
  static const std::regex unstated("(rate)?(notstated|unknown)");
  const std::string cell = row.text("inter_node");
  if (cell.empty()) return {};
  const std::string text = cell.substr(0, longest_description);
  std::smatch found;
  const bool stated = std::regex_search(text, found, rate);
  const std::string rest =
      std::regex_replace(lowercase(stated ? found.prefix().str() + ' ' + found.suffix().str() : text), filler, "");
  if (!stated && std::regex_match(rest, unstated)) return {};
  if (!stated || !rest.empty() || text != cell) {
    throw InputError(
        row.place("inter_node"),
        in_quotes(cell) + " is not one rate; write it like '100 Gb/s per node' or '8 x 25GbE', or leave it empty");
  }
  // Ethernet and InfiniBand are named by their bits: 25GbE, 200G.
  const std::string unit = lowercase(found.str(3));
  const std::string written =
      found.str(2) + (unit.empty() || unit == "be" ? "bit" : found.str(3)) + (found[4].matched ? found.str(4) : "/s");
  return {(found[1].matched ? std::max(1, std::stoi(found.str(1))) : 1) * parse_rate(written, row.place("inter_node")),
          lowercase(text).find("per gpu") != std::string::npos};
}

void set_wiring(const RunRow& row, const platform::GpuLinks& links, Request& request) {
  for (const char* column : {"intra_node", "link"}) {
    read_description(row, column, input_groups(), request, "intra_node");
    // NVLink without more words is the GPU's usual wiring, or else its bridge.
    if (row.words(column).starts_with("nvlink") && !request.has("intra-node") &&
        links.intra_node == platform::IntraNode::pcie)
      request.set(&ClusterSpec::intra_node, platform::IntraNode::nvlink_pairs, row.place(column));
  }
}

}  // namespace

std::string row_profile(const RunRow& row) {
  static const std::regex filler(
      R"(^(dual )?\d+ ?x|\b(nvidia|amd|tesla|instinct|huawei|[hd]gx|gpus?|sxm\d?|nvlink|nvl\d+|hbm\de?|blackwell|server edition|\d+ ?w|\d+ ?gb/s)\b|\bgeforce)");
  // The GH200's name ends with the memory of its CPU.
  static const std::regex host_memory_size(R"(\b(480|120) ?gb\b)");
  static const std::regex card(R"(\b(pcie)\b)");
  static const std::regex capacity(R"(\b(\d{1,3}) ?g(i?b)?\b)");
  row.required("gpu");
  std::string words = row.words("gpu").substr(0, longest_description);
  take(words, filler);
  take(words, host_memory_size);
  const bool pcie = take(words, card).has_value();
  const std::optional<std::string> gigabytes = take(words, capacity);
  const std::vector<std::string> names = profiles_called(without_marks(words), pcie);
  if (names.empty())
    throw InputError(row.place("gpu"), unknown_name("GPU", row.text("gpu"), platform::profile_names()));
  if (!gigabytes) return names.front();
  for (const std::string& name : names) {
    const double ratio = platform::load_profile(name).profile.memory_bytes / (std::stoi(*gigabytes) * 0x1p30);
    if (std::abs(ratio - 1) < capacity_tolerance) return name;
  }
  throw InputError(row.place("gpu"),
                   fmt::format("no profile of {0} has {1} GB; write {0}, and memory={1}GiB under options",
                               names.front(), *gigabytes));
}

void set_cluster(const RunRow& row, int gpus, Request& request) {
  const std::string name = row_profile(row);
  platform::ProfileFile file = platform::load_profile(name);
  const int per_node = std::min(gpus, row.integer("gpus_per_node", ClusterSpec{}.gpus_per_node));
  request.set(&ClusterSpec::gpu, name, row.place("gpu"));
  request.set(&ClusterSpec::gpus_per_node, per_node, row.place("gpus_per_node"));
  if (per_node > 1) set_wiring(row, file.links, request);
  if (gpus == per_node) return;

  const NetworkCell network = network_cell(row);
  const double node_rate = network.rate * (network.per_gpu ? per_node : 1);
  // A node's rate comes from as many NICs of 200 Gb/s as it takes.
  const int nics =
      network.per_gpu ? per_node : static_cast<int>(std::clamp(node_rate / unstated_nic_rate, 1.0, 1.0 * per_node));
  if (request.platform.stack) platform::apply_stack(*request.platform.stack, request.place("stack"), file.profile);
  request.set(&ClusterSpec::nodes, (gpus - 1) / per_node + 1, row.place("gpus"));
  request.set(&ClusterSpec::nics, nics, row.place("inter_node"));
  request.read(&ClusterSpec::nic_rate,
               fmt::format("{:.6g}Gbps", file.profile.network_efficiency * node_rate / nics * 8e-9),
               row.place("inter_node"));
}

}  // namespace bubblesim::validate
