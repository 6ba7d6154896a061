#include "sim/platform/nic_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/units.hpp"
#include "sim/platform/link_kinds.hpp"

namespace bubblesim::platform {
namespace {

/// An estimate is too coarse to cap a NIC of its own generation, such as 400 Gb/s behind the 48 GB/s of PCIe 5.
bool carries(const NodeDesign::NodeLink& link, double rate) {
  constexpr double estimate_margin = 1.05;
  return link.rate * (link.estimated ? estimate_margin : 1) >= rate;
}

}  // namespace

bool pcie_can_limit_nics(const NodeDesign& node, double nic_rate) {
  std::set<int> between_gpus;
  for (const auto& [ends, path] : node.routes) {
    for (const NodeDesign::Crossing& crossing : path) between_gpus.insert(crossing.link);
  }
  // A NIC that sends and receives at once loads both directions of a link once for each way that its path crosses it.
  std::map<int, std::set<std::pair<int, bool>>> nics_over;
  for (int gpu = 0; gpu < node.gpus(); ++gpu) {
    for (const auto& [link, up] : node.to_nic[gpu]) nics_over[link].emplace(node.nic_of[gpu], up);
  }
  return std::ranges::any_of(nics_over, [&](const auto& entry) {
    const auto& [link, nics] = entry;
    return between_gpus.contains(link) || !carries(node.links[link], nic_rate * std::ssize(nics));
  });
}

std::optional<std::string> capped_nic_warning(const NodeDesign& node, double nic_rate) {
  const NodeDesign::NodeLink* slowest = nullptr;
  for (const NodeDesign::Path& path : node.to_nic) {
    for (const NodeDesign::Crossing& crossing : path) {
      const NodeDesign::NodeLink& link = node.links[crossing.link];
      if (link.estimated && (slowest == nullptr || link.rate < slowest->rate)) slowest = &link;
    }
  }
  if (slowest == nullptr || carries(*slowest, nic_rate)) return std::nullopt;
  return fmt::format(
      "the way from a GPU to its NIC is estimated at {}, so no one GPU reaches the NIC's {}; give {} if it is faster, "
      "or --nics if that is the sum of several NICs",
      format_rate(slowest->rate), format_rate(nic_rate),
      row_of(kind_of_link(slowest->kind).value_or(LinkKind::slot)).flag);
}

}  // namespace bubblesim::platform
