#include "sim/importer/cluster_draft.hpp"

#include <algorithm>
#include <array>

#include "sim/importer/table_wiring.hpp"
#include "sim/platform/cluster_xml.hpp"

namespace bubblesim::importer {

double ClusterDraft::rate(LinkKind kind) const {
  const platform::LinkRates rates = link_rates(spec, links);
  const std::array estimates{rates.nvlink, rates.pcie.value, rates.bridge.value, rates.host_memory.value,
                             platform::usual_nic_rate};
  return (spec.*row_of(kind).rate).value_or(estimates[static_cast<std::size_t>(kind)]);
}

int ClusterDraft::widest_nvlink() const {
  int widest = 0;
  for (const std::vector<int>& row : host.nvlinks) widest = std::max(widest, std::ranges::max(row));
  return widest;
}

std::string ClusterDraft::xml(int hosts) const {
  const int joined = std::min(hosts, nvlink_hosts);
  platform::ClusterSpec sized = spec;
  sized.nodes = (hosts + joined - 1) / joined;
  // Which switches a part of the cluster hangs from is not known.
  if (hosts != spec.nodes) sized.oversubscription = 1;
  platform::LinkRates rates = link_rates(spec, links);
  rates.nvlink = rate(LinkKind::nvlink);
  // The table of a host with one GPU shows no NVLink.
  const int nvlinks = widest_nvlink() > 0 ? widest_nvlink() : std::max(1, links.nvlinks);
  return cluster_xml(sized, design_node(joined > 1 ? nvlink_domain(host, joined, nvlinks) : host, rates));
}

}  // namespace bubblesim::importer
