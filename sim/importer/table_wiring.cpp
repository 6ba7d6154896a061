#include "sim/importer/table_wiring.hpp"

#include <algorithm>
#include <numeric>

namespace bubblesim::importer {
namespace {

/// Whether the table shows that two GPUs have no more than `reach` between them, directly or by way of a NIC.
bool shown_within(const TopoMatrix& matrix, int a, int b, Path reach) {
  const auto near = [&](int gpu, std::size_t device) {
    const Path path = matrix.cells[gpu][device].path;
    return path != Path::nvlink && path <= reach;
  };
  for (std::size_t device = 0; device < matrix.cells[a].size(); ++device) {
    if (near(a, device) && near(b, device)) return true;
  }
  return false;
}

/// Where NVLinks hide the path between two GPUs, their affinities may still tell.
bool shown_apart(const TopoMatrix& matrix, int a, int b, Path reach) {
  const Path path = matrix.cells[a][b].path;
  if (path != Path::nvlink) return path > reach;
  return !matrix.affinities[a].empty() && !matrix.affinities[b].empty() && matrix.affinities[a] != matrix.affinities[b];
}

/// Puts each GPU in the first group that the table shows it in. If `guess`, a GPU that NVLinks hide from every group
/// joins the first from which the table does not part it.
std::vector<int> groups_within(const TopoMatrix& matrix, Path reach, bool guess) {
  std::vector<int> group_of;
  int groups = 0;
  for (int gpu = 0; gpu < matrix.gpus; ++gpu) {
    std::vector<bool> parted(groups);
    std::vector<bool> shown(groups);
    for (int other = 0; other < gpu; ++other) {
      if (shown_apart(matrix, gpu, other, reach)) parted[group_of[other]] = true;
      if (shown_within(matrix, gpu, other, reach)) shown[group_of[other]] = true;
    }
    int chosen = groups;
    for (int group = groups - 1; group >= 0; --group) {
      const bool chosen_is_shown = chosen < groups && shown[chosen];
      if (!parted[group] && (shown[group] || (guess && !chosen_is_shown))) chosen = group;
    }
    group_of.push_back(chosen);
    groups = std::max(groups, chosen + 1);
  }
  return group_of;
}

Path path_to_nic(const TopoMatrix& matrix, int gpu, int nic) { return matrix.cells[gpu][matrix.gpus + nic].path; }

/// The first of the GPUs nearest to a NIC.
int nearest_gpu(const TopoMatrix& matrix, int nic) {
  int best = 0;
  for (int gpu = 1; gpu < matrix.gpus; ++gpu) {
    if (path_to_nic(matrix, gpu, nic) < path_to_nic(matrix, best, nic)) best = gpu;
  }
  return best;
}

/// Where some NICs are on a GPU's PCIe switch, or at least in its NUMA node, those further from every GPU are for
/// storage or management. A GPU that cannot relay over NVLinks still prefers one in its own NUMA node.
std::vector<int> usable_nics(const TopoMatrix& matrix, int gpu, bool relayed) {
  std::vector<int> all(matrix.nics.size());
  std::iota(all.begin(), all.end(), 0);
  for (const Path reach : {Path::several_switches, Path::one_socket}) {
    std::vector<int> near = all;
    std::erase_if(near, [&](int nic) { return path_to_nic(matrix, nearest_gpu(matrix, nic), nic) > reach; });
    const auto serves = [&](int nic) { return relayed || path_to_nic(matrix, gpu, nic) <= Path::one_socket; };
    if (std::ranges::any_of(near, serves)) return near;
  }
  return all;
}

}  // namespace

platform::Wiring wiring_of(const TopoMatrix& matrix, int nvlinks) {
  platform::Wiring wiring;
  for (const std::vector<TopoMatrix::Cell>& cells : matrix.cells) {
    std::vector<int>& row = wiring.nvlinks.emplace_back();
    for (int peer = 0; peer < matrix.gpus; ++peer) row.push_back(cells[peer].nvlinks);
    const int widest = std::ranges::max(row);
    const int total = std::accumulate(row.begin(), row.end(), 0);
    const bool even = std::ranges::all_of(row, [&](int links) { return links == 0 || links == widest; });
    wiring.switched.push_back(!matrix.from_rocm && even && total > std::max(nvlinks, widest));
  }
  const std::vector<int> switches = groups_within(matrix, Path::several_switches, false);
  const std::vector<int> sockets = groups_within(matrix, Path::one_socket, true);
  for (int gpu = 0; gpu < matrix.gpus; ++gpu) wiring.gpus.push_back({switches[gpu], sockets[gpu]});
  return wiring;
}

std::vector<std::string> attach_nearest_nics(const TopoMatrix& matrix, platform::Wiring& wiring) {
  const bool relayed = joined_by_nvlinks(wiring);
  std::vector<int> users(matrix.nics.size());
  std::vector<int> chosen(matrix.gpus, -1);
  // The GPUs that have a NIC on their switch choose first.
  for (const Path reach : {Path::several_switches, Path::two_sockets}) {
    for (int gpu = 0; gpu < matrix.gpus; ++gpu) {
      const auto cost = [&](int nic) { return std::pair(path_to_nic(matrix, gpu, nic), users[nic]); };
      const int best = std::ranges::min(usable_nics(matrix, gpu, relayed), {}, cost);
      if (chosen[gpu] >= 0 || cost(best).first > reach) continue;
      chosen[gpu] = best;
      ++users[best];
    }
  }
  std::vector<int> used;
  std::vector<std::string> names;
  for (const int nic : chosen) {
    if (std::ranges::count(used, nic) == 0) {
      used.push_back(nic);
      names.push_back(matrix.nics[nic]);
      const int beside = nearest_gpu(matrix, nic);
      wiring.nics.push_back(wiring.gpus[beside]);
      if (path_to_nic(matrix, beside, nic) > Path::several_switches) wiring.nics.back().pcie_switch = -1;
    }
    wiring.nic_of.push_back(static_cast<int>(std::ranges::find(used, nic) - used.begin()));
  }
  return names;
}

platform::Wiring nvlink_domain(const platform::Wiring& host, int hosts, int nvlinks) {
  const int gpus = static_cast<int>(host.gpus.size());
  const int sockets = std::ranges::max(host.gpus, {}, &platform::PciePlace::socket).socket + 1;
  platform::Wiring domain{.peer_access = host.peer_access};
  for (int copy = 0; copy < hosts; ++copy) {
    const auto moved = [&](const platform::PciePlace& place) {
      return platform::PciePlace{place.pcie_switch < 0 ? -1 : place.pcie_switch + copy * gpus,
                                 place.socket + copy * sockets};
    };
    for (const int nic : host.nic_of) domain.nic_of.push_back(nic + static_cast<int>(domain.nics.size()));
    std::ranges::transform(host.gpus, std::back_inserter(domain.gpus), moved);
    std::ranges::transform(host.nics, std::back_inserter(domain.nics), moved);
  }
  domain.switched.assign(domain.gpus.size(), true);
  for (std::size_t gpu = 0; gpu < domain.gpus.size(); ++gpu)
    domain.nvlinks.emplace_back(domain.gpus.size(), nvlinks)[gpu] = 0;
  return domain;
}

}  // namespace bubblesim::importer
