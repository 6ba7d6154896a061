#include "sim/platform/importer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/cluster_xml.hpp"

namespace bubblesim::platform {
namespace {

using Path = TopoMatrix::Path;

/// PCIe 6 x16, per direction.
constexpr double fastest_slot = 128e9;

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

/// Puts each GPU in the first group that the table shows it in. If `guess`, a GPU that NVLinks hide from every group
/// joins the first from which the table does not part it.
std::vector<int> groups_within(const TopoMatrix& matrix, Path reach, bool guess) {
  std::vector<int> group_of;
  int groups = 0;
  for (int gpu = 0; gpu < matrix.gpus; ++gpu) {
    std::vector<bool> parted(groups);
    std::vector<bool> shown(groups);
    for (int other = 0; other < gpu; ++other) {
      if (matrix.cells[gpu][other].path > reach) parted[group_of[other]] = true;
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

int distinct_among(const std::vector<int>& values, int first) {
  return static_cast<int>(std::set<int>(values.begin(), values.begin() + first).size());
}

/// How many NVLinks each of the first `gpus` GPUs can give to rings among them. 0 if a ring must use PCIe.
int ring_nvlinks(const Wiring& wiring, int gpus) {
  std::vector<int> reached{0};
  int fewest = std::numeric_limits<int>::max();
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const std::vector<int>& row = wiring.nvlinks[reached[i]];
    int peers = 0;
    int links = 0;
    for (int peer = 0; peer < gpus; ++peer) {
      if (row[peer] == 0) continue;
      ++peers;
      links = wiring.switched[reached[i]] ? row[peer] : links + row[peer];
      if (std::ranges::count(reached, peer) == 0) reached.push_back(peer);
    }
    fewest = std::min(fewest, peers >= std::min(2, gpus - 1) ? links : 0);
  }
  return std::ssize(reached) == gpus ? fewest : 0;
}

/// Builds the platform, and the report as it goes.
class Importer {
 public:
  Importer(const TopoMatrix& matrix, ClusterSpec spec) : matrix_(matrix), spec_(std::move(spec)) {
    const GpuLinks links = load_profile(spec_.gpu, {.key = "--gpu"}).links;
    constexpr int most_nvlinks_known = 18;
    wiring_ = wiring_of(matrix, links.nvlinks > 0 ? links.nvlinks : most_nvlinks_known);
    wiring_.peer_access = spec_.p2p.value_or(links.p2p) ? PeerAccess::all : PeerAccess::none;
    rates_ = link_rates(spec_, links);
    rates_.nvlink = spec_.intra_rate.value_or(rates_.nvlink);
    for (const std::vector<int>& row : wiring_.nvlinks) widest_ = std::max(widest_, std::ranges::max(row));
    report_.push_back(fmt::format("The node has {} on {}.", counted(matrix.gpus, "GPU"), kind_of_node()));
    if (links.nvlinks > 0 && widest_ > links.nvlinks) {
      report_.push_back(fmt::format("Check the GPU: the table shows {} NVLinks, and {} has {}.", widest_,
                                    in_quotes(spec_.gpu), links.nvlinks));
    }
    choose_nics();
  }

  void fit(const NcclLog& log) {
    const int hosts = log.hosts > 0 ? log.hosts : (log.ranks + matrix_.gpus - 1) / matrix_.gpus;
    const int per_node = log.ranks / hosts;
    if (log.ranks % hosts != 0 || per_node > matrix_.gpus || (log.hosts == 0 && hosts > 1 && per_node < matrix_.gpus)) {
      throw InputError({log.file},
                       fmt::format("its {} on {} are not spread evenly over nodes of {}; use a log from "
                                   "the machines of this table",
                                   counted(log.ranks, "rank"), counted(hosts, "host"), counted(matrix_.gpus, "GPU")));
    }
    if (std::exchange(hosts == 1 ? fitted_inside_ : fitted_between_, true)) {
      throw InputError({log.file}, "two logs measure the same links; give one from one node and one from several");
    }
    const RingFit ring = fit_ring(log);
    report_fit(log, hosts, ring);
    if (hosts == 1) {
      fit_inside(ring, per_node);
    } else {
      fit_between(ring, per_node);
    }
  }

  ImportedPlatform finish() {
    if (widest_ > 0 && rates_.nvlink == 0) {
      throw InputError({.key = "--gpu"}, fmt::format("the table shows NVLinks and {} has none; name the right GPU, or "
                                                     "give --nvlink-rate",
                                                     in_quotes(spec_.gpu)));
    }
    if (network_ring_) {
      const auto& [ring, gpus] = *network_ring_;
      if (!fitted_inside_) raise_nvlinks_to(ring.rate, gpus);
      if (ring.latency && !spec_.network_latency) fit_network_latency(*ring.latency, gpus);
    }
    if (spec_.nodes > 1 && !fitted_between_ && !spec_.nic_rate) {
      report_.emplace_back("The table gives no rates: each NIC is assumed to reach 100 Gb/s.");
    }
    const NodeDesign node = design_node(wiring_, rates_);
    spec_.notes.emplace_back();
    spec_.notes.insert(spec_.notes.end(), report_.begin(), report_.end());
    return {cluster_xml(spec_, node), report_};
  }

 private:
  std::string kind_of_node() const {
    const int sockets =
        distinct_among(transformed(wiring_.gpus, [](const PciePlace& place) { return place.socket; }), matrix_.gpus);
    std::string pcie = "PCIe across " + counted(sockets, "socket");
    if (widest_ == 0) return pcie;
    const bool all_joined =
        std::ranges::all_of(wiring_.nvlinks, [](const auto& row) { return std::ranges::count(row, 0) == 1; });
    const std::string nvlink = std::ranges::count(wiring_.switched, true) > 0 ? "NVSwitch" : "direct NVLinks";
    return all_joined ? nvlink : nvlink + ", and " + pcie;
  }

  void choose_nics() {
    const std::vector<int> nearest = nearest_nics(matrix_);
    if (spec_.nics || nearest.empty()) {
      spread_nics(wiring_, spec_.nics.value_or(1));
      if (!spec_.nics && spec_.nodes > 1) report_.emplace_back("The table shows no NIC: one per node is assumed.");
      return;
    }
    std::vector<std::string> used;
    for (const int nic : nearest) {
      if (std::ranges::count(used, matrix_.nics[nic]) == 0) {
        used.push_back(matrix_.nics[nic]);
        wiring_.nics.push_back(wiring_.gpus[wiring_.nic_of.size()]);
      }
      wiring_.nic_of.push_back(static_cast<int>(std::ranges::find(used, matrix_.nics[nic]) - used.begin()));
    }
    if (spec_.nodes > 1) report_.push_back(fmt::format("Each GPU uses its nearest NIC: {}.", join(used, ", ")));
  }

  void report_fit(const NcclLog& log, int hosts, const RingFit& ring) {
    constexpr std::size_t most_shown = 12;
    report_.emplace_back();
    report_.push_back(fmt::format("Fit to {}, an all-reduce of {} on {}:", printable(log.file),
                                  counted(log.ranks, "GPU"), counted(hosts, "node")));
    report_.push_back(
        fmt::format("bus bandwidth {}, latency {}.", format_rate(ring.rate),
                    ring.latency ? format_seconds(*ring.latency) + " per step" : "not shown by these sizes"));
    report_.push_back(fmt::format("{:>10} {:>10} {:>10} {:>8}", "size", "measured", "fitted", "error"));
    const std::size_t stride = (log.rows.size() + most_shown - 1) / most_shown;
    double errors = 0;
    double worst = 0;
    for (std::size_t i = 0; i < log.rows.size(); ++i) {
      const NcclLog::Row& row = log.rows[i];
      const double fitted = ring.seconds(row.bytes, log.ranks);
      const double error = fitted / row.seconds - 1;
      errors += std::abs(error);
      worst = std::max(worst, std::abs(error));
      if ((log.rows.size() - 1 - i) % stride != 0) continue;
      report_.push_back(fmt::format("{:>10} {:>10} {:>10} {:>+7.1f}%", format_memory(row.bytes),
                                    format_seconds(row.seconds), format_seconds(fitted), 100 * error));
    }
    report_.push_back(fmt::format("Over {}, the mean error is {} and the largest {}.",
                                  counted(std::ssize(log.rows), "row"), format_percent(errors / std::ssize(log.rows)),
                                  format_percent(worst)));
  }

  void note_if_too_fast(bool too_fast, const std::string& carrier) {
    if (too_fast)
      report_.push_back(fmt::format("Check that the log is from these machines: it is too fast for {}.", carrier));
  }

  static void refuse_beside_log(const std::optional<double>& given, const char* flag) {
    if (given) throw InputError({.key = flag}, "the log of --nccl fits this rate; drop the flag or the log");
  }

  void fit_inside(const RingFit& ring, int gpus) {
    const int nvlinks = ring_nvlinks(wiring_, gpus);
    const bool crosses =
        nvlinks == 0 &&
        distinct_among(transformed(wiring_.gpus, [](const PciePlace& place) { return place.socket; }), gpus) > 1;
    note_if_too_fast(nvlinks == 0 && ring.rate > fastest_slot, "PCIe");
    if (nvlinks > 0) {
      refuse_beside_log(spec_.intra_rate, "--nvlink-rate");
      note_if_too_fast(rates_.nvlink > 0 && ring.rate / nvlinks > 1.4 * rates_.nvlink, "NVLinks of this GPU");
      rates_.nvlink = ring.rate / nvlinks;
      report_.push_back(
          fmt::format("So each of a GPU's {} reaches {}.", counted(nvlinks, "NVLink"), format_rate(rates_.nvlink)));
    } else if (crosses) {
      refuse_beside_log(spec_.bridge_rate, "--bridge-rate");
      rates_.bridge = {ring.rate};
      rates_.pcie.value = spec_.pcie_rate.value_or(std::max(rates_.pcie.value, ring.rate));
      report_.push_back(fmt::format("So the bridge between sockets reaches {}.", format_rate(ring.rate)));
    } else {
      refuse_beside_log(spec_.pcie_rate, "--pcie-rate");
      spec_.pcie_rate = ring.rate;
      rates_.pcie = {ring.rate};
      rates_.bridge = link_rates(spec_, {}).bridge;
      report_.push_back(fmt::format("So a PCIe slot reaches {}.", format_rate(ring.rate)));
    }
    // A step costs the mean latency of the ring's hops, of which one per socket crosses a bridge.
    const double bridges =
        crosses ? distinct_among(transformed(wiring_.gpus, [](const PciePlace& place) { return place.socket; }), gpus)
                : 0;
    if (ring.latency && !spec_.intra_latency)
      rates_.latency = *ring.latency / (1 + bridge_share_of_latency * bridges / gpus);
  }

  void fit_between(const RingFit& ring, int gpus) {
    refuse_beside_log(spec_.nic_rate, "--nic-rate");
    // One NIC of that rate would carry a single pipeline message several times too fast.
    constexpr double fastest_usual_nic = 50e9;
    if (!spec_.nics && matrix_.nics.empty() && ring.rate > fastest_usual_nic) {
      spec_.nics = matrix_.gpus;
      choose_nics();
      report_.emplace_back(
          "That is too fast for one NIC, so one per GPU is assumed instead; --nics gives the real number.");
    }
    const int nics = distinct_among(wiring_.nic_of, gpus);
    note_if_too_fast(ring.rate / nics > fastest_slot, counted(nics, "NIC") + " per node");
    spec_.nic_rate = ring.rate / nics;

    network_ring_ = {ring, gpus};
    report_.push_back(spec_.nodes == 1 ? "That is the network's rate, which a platform of one node does not use."
                                       : fmt::format("So with {} per node, each reaches {}.", counted(nics, "NIC"),
                                                     format_rate(ring.rate / nics)));
  }

  /// Of every `gpus` hops of a ring, one crosses the network. NCCL sends small messages down trees, which can be
  /// quicker than any ring, so the network is not made quicker than a hop inside a node.
  void fit_network_latency(double mean, int gpus) {
    if (!fitted_inside_ && !spec_.intra_latency && gpus > 1) rates_.latency = std::min(rates_.latency, mean);
    const int bridges =
        ring_nvlinks(wiring_, gpus) > 0
            ? 0
            : distinct_among(transformed(wiring_.gpus, [](const PciePlace& place) { return place.socket; }), gpus) - 1;
    const double inside = (gpus - 1 + bridge_share_of_latency * bridges) * rates_.latency;
    const double latency = std::max(gpus * mean - inside, gpus > 1 ? rates_.latency : 0);
    spec_.network_latency = latency;
    report_.push_back(fmt::format("A hop takes {} inside a node and {} between nodes.", format_seconds(rates_.latency),
                                  format_seconds(latency)));
  }

  /// A ring between nodes also runs inside them, so the NVLinks have reached at least its rate.
  void raise_nvlinks_to(double rate, int gpus) {
    const int nvlinks = ring_nvlinks(wiring_, gpus);
    if (nvlinks == 0 || spec_.intra_rate || nvlinks * rates_.nvlink >= rate) return;
    rates_.nvlink = rate / nvlinks;
    report_.push_back(fmt::format("To carry that ring, each NVLink is raised to {}.", format_rate(rates_.nvlink)));
  }

  const TopoMatrix& matrix_;
  ClusterSpec spec_;
  Wiring wiring_;
  LinkRates rates_;
  int widest_ = 0;  ///< The most NVLinks between two GPUs.
  bool fitted_inside_ = false;
  bool fitted_between_ = false;
  std::optional<std::pair<RingFit, int>> network_ring_;  ///< With its GPUs per node.
  std::vector<std::string> report_;
};

}  // namespace

Wiring wiring_of(const TopoMatrix& matrix, int nvlinks) {
  Wiring wiring;
  for (const std::vector<TopoMatrix::Cell>& cells : matrix.cells) {
    std::vector<int>& row = wiring.nvlinks.emplace_back();
    for (int peer = 0; peer < matrix.gpus; ++peer) row.push_back(cells[peer].nvlinks);
    const int widest = std::ranges::max(row);
    const int total = std::accumulate(row.begin(), row.end(), 0);
    const bool even = std::ranges::all_of(row, [&](int links) { return links == 0 || links == widest; });
    wiring.switched.push_back(even && total > std::max(nvlinks, widest));
  }
  const std::vector<int> switches = groups_within(matrix, Path::several_switches, false);
  const std::vector<int> sockets = groups_within(matrix, Path::one_socket, true);
  for (int gpu = 0; gpu < matrix.gpus; ++gpu) wiring.gpus.push_back({switches[gpu], sockets[gpu]});
  return wiring;
}

std::vector<int> nearest_nics(const TopoMatrix& matrix) {
  std::vector<int> chosen;
  if (matrix.nics.empty()) return chosen;
  std::vector<int> users(matrix.nics.size());
  for (const std::vector<TopoMatrix::Cell>& row : matrix.cells) {
    const auto cost = [&](int nic) { return std::pair(row[matrix.gpus + nic].path, users[nic]); };
    int best = 0;
    for (int nic = 1; nic < std::ssize(users); ++nic) {
      if (cost(nic) < cost(best)) best = nic;
    }
    ++users[best];
    chosen.push_back(best);
  }
  return chosen;
}

ImportedPlatform import_platform(const TopoMatrix& matrix, ClusterSpec spec, const std::vector<NcclLog>& logs) {
  Importer importer(matrix, std::move(spec));
  for (const NcclLog& log : logs) importer.fit(log);
  return importer.finish();
}

}  // namespace bubblesim::platform
