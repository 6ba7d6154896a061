#include "sim/importer/importer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/importer/log_fitter.hpp"
#include "sim/importer/table_wiring.hpp"

namespace bubblesim::importer {
namespace {

/// Builds the platform, and the report as it goes.
class Importer {
 public:
  Importer(const TopoMatrix& matrix, platform::ClusterSpec spec, std::optional<int> nvlink_hosts)
      : matrix_(matrix), cluster_{.spec = std::move(spec)}, domain_known_(nvlink_hosts.has_value()) {
    constexpr int most_nvlinks_known = 18;
    const platform::ProfileFile profile = platform::load_profile(cluster_.spec.gpu, {.key = "--gpu"});
    cluster_.links = profile.links;
    gpu_words_ = split(lowercase(profile.profile.name + ' ' + profile.description), " -,");
    const int nvlinks = cluster_.links.nvlinks;
    cluster_.host = wiring_of(matrix, nvlinks > 0 ? nvlinks : most_nvlinks_known);
    say("The node has {} on {}.", counted(matrix.gpus, "GPU"), kind_of_node());
    if (nvlinks > 0 && cluster_.widest_nvlink() > nvlinks) {
      say("Check the GPU: the table shows {} NVLinks, and {} has {}.", cluster_.widest_nvlink(),
          in_quotes(cluster_.spec.gpu), nvlinks);
    }
    if (matrix.from_rocm) choose_xgmi_rate();
    choose_peer_access();
    choose_nics();
    if (nvlink_hosts.value_or(1) > 1) join_hosts(*nvlink_hosts);
  }

  ImportedPlatform run(const std::vector<NcclLog>& logs) {
    std::vector<PlacedLog> placed = transformed(logs, [&](const NcclLog& log) { return PlacedLog(log, matrix_.gpus); });
    // The fewer links a log crosses, the more plainly it shows their rate.
    std::ranges::stable_sort(placed, {}, [](const PlacedLog& one) {
      const bool between = one.hosts() > 1;
      return std::tuple(between, between && one.ranks_per_host() > 1, one.log().test, one.log().ranks);
    });
    LogFitter fitter(cluster_);
    std::vector<std::vector<std::string>> findings;
    for (const PlacedLog& one : placed) {
      if (one.hosts() > 1) learn_network_shape(one);
      if (one.hosts() > cluster_.nvlink_hosts) require_nvlink_rate();
      findings.push_back(fitter.fit(one));
    }
    require_nvlink_rate();
    check_whole_domains();
    if (cluster_.spec.nodes > cluster_.nvlink_hosts && !cluster_.spec.nic_rate) {
      say("The table gives no rates: each NIC is assumed to reach 100 Gb/s.");
    }
    for (std::size_t i = 0; i < placed.size(); ++i) report_fit(placed[i], findings[i]);
    std::vector<std::string>& notes = cluster_.spec.notes;
    notes.emplace_back();
    notes.insert(notes.end(), report_.begin(), report_.end());
    return {cluster_.xml(cluster_.spec.nodes), report_};
  }

 private:
  template <class... Values>
  void say(fmt::format_string<Values...> sentence, Values&&... values) {
    report_.push_back(fmt::format(sentence, std::forward<Values>(values)...));
  }

  /// In that the table shows no pair on PCIe.
  bool all_pairs_on_nvlink() const {
    return std::ranges::all_of(cluster_.host.nvlinks, [](const auto& row) { return std::ranges::count(row, 0) == 1; });
  }

  std::string kind_of_node() const {
    const int numa_nodes = std::ranges::max(cluster_.host.gpus, {}, &platform::PciePlace::socket).socket + 1;
    std::string pcie = "PCIe in " + counted(numa_nodes, "NUMA node");
    if (cluster_.widest_nvlink() == 0) return pcie;
    const std::string nvlink = matrix_.from_rocm                                      ? "XGMI, with a link per pair"
                               : std::ranges::count(cluster_.host.switched, true) > 0 ? "NVSwitch"
                                                                                      : "direct NVLinks";
    return all_pairs_on_nvlink() ? nvlink : nvlink + ", and " + pcie;
  }

  void choose_xgmi_rate() {
    constexpr double mi300x_link_rate = 48e9;
    if (cluster_.links.intra_node == platform::IntraNode::mesh && cluster_.links.nvlink_rate > 0) return;
    cluster_.links.nvlink_rate = mi300x_link_rate;
    if (cluster_.widest_nvlink() == 0 || cluster_.spec.intra_rate) return;
    say("Unless a log or --nvlink-rate says otherwise, each link reaches {}, as on an MI300X.",
        format_rate(mi300x_link_rate));
  }

  void choose_peer_access() {
    using enum platform::PeerAccess;
    const std::optional<bool>& flag = cluster_.spec.p2p;
    cluster_.host.peer_access = !flag.value_or(cluster_.links.p2p) ? none : flag ? all : within_switch;
    if (flag || all_pairs_on_nvlink()) return;
    say("{} go through host memory; --p2p on joins them directly.",
        cluster_.links.p2p ? "As is NCCL's default, transfers over PCIe that leave a switch"
                           : "This GPU has no peer access, so transfers over PCIe");
  }

  void choose_nics() {
    const bool used = cluster_.spec.nodes > 1;
    if (cluster_.spec.nics || matrix_.nics.empty()) {
      spread_nics(cluster_.host, cluster_.spec.nics.value_or(1));
      if (!cluster_.spec.nics && used) say("The table shows no NIC: one per node is assumed.");
      return;
    }
    const std::vector<std::string> names = attach_nearest_nics(matrix_, cluster_.host);
    std::vector<std::string> spare = matrix_.nics;
    std::erase_if(spare, [&](const std::string& name) { return std::ranges::count(names, name) > 0; });
    if (used) say("The GPUs use {}, each its nearest: {}.", counted(std::ssize(names), "NIC"), join(names, ", "));
    if (used && !spare.empty()) say("Left out, as spare or further from the GPUs: {}.", join(spare, ", "));
  }

  /// A GPU that spends all its NVLinks on each peer has them on a switch.
  bool can_join_hosts() const {
    return all_pairs_on_nvlink() && !matrix_.from_rocm &&
           (matrix_.gpus == 1 ? cluster_.links.nvlinks > 0 : cluster_.host.switched.front() || matrix_.gpus == 2);
  }

  void join_hosts(int hosts) {
    const Place flag{.key = "--nvlink-hosts"};
    if (!can_join_hosts()) throw InputError(flag, "the table does not show GPUs on an NVSwitch; drop this");
    if (hosts > platform::most_gpus_per_node / matrix_.gpus) {
      throw InputError(flag, fmt::format("an NVLink domain of {} hosts passes the limit of {} GPUs; give its real size",
                                         hosts, platform::most_gpus_per_node));
    }
    cluster_.nvlink_hosts = hosts;
    domain_known_ = true;
    say("One NVLink domain spans {} hosts, whose {} GPUs count as one node.", hosts, hosts * matrix_.gpus);
  }

  void check_whole_domains() const {
    const int hosts = cluster_.nvlink_hosts;
    if (cluster_.spec.nodes <= hosts || cluster_.spec.nodes % hosts == 0) return;
    throw InputError({.key = "--nodes"}, fmt::format("these hosts do not fill NVLink domains of {}; give a multiple of "
                                                     "that, or the size of a domain with --nvlink-hosts",
                                                     hosts));
  }

  /// A log may be too fast for the NICs that were assumed, or for any.
  void learn_network_shape(const PlacedLog& placed) {
    constexpr double usual_port = 1.05 * 50e9;
    constexpr double fastest_port = 100e9;
    const NcclLog& log = placed.log();
    const bool may_join = !domain_known_ && can_join_hosts() && log.nvlink_between_hosts.value_or(true);
    const bool nic_assumed = !cluster_.spec.nics && matrix_.nics.empty() && !cluster_.spec.nic_rate;
    if (placed.hosts() <= cluster_.nvlink_hosts || (!may_join && !nic_assumed)) return;
    require_nvlink_rate();
    ClusterDraft trial = cluster_;
    fit_rate(trial, placed, LinkKind::nic, {});
    const double per_nic = trial.rate(LinkKind::nic);
    const std::vector<int>& nic_of = cluster_.host.nic_of;
    const std::set<int> nics(nic_of.begin(), nic_of.begin() + placed.ranks_per_host());
    const double per_gpu = per_nic * std::ssize(nics) / placed.ranks_per_host();
    const bool rack_gpus = log.gpu_model == "GB200" || log.gpu_model == "GB300";
    if (may_join && (log.nvlink_between_hosts || per_gpu > (rack_gpus ? usual_port : fastest_port))) {
      say("{} shows NVLinks between its hosts{}; --nvlink-hosts says how many they join.", printable(log.file),
          log.nvlink_between_hosts ? "" : fmt::format(", since each GPU would need a NIC of {}", format_rate(per_gpu)));
      join_hosts(placed.hosts());
    } else if (nic_assumed && per_nic > usual_port && placed.ranks_per_host() > 1) {
      // One NIC of that rate would carry a single pipeline message several times too fast.
      cluster_.spec.nics = matrix_.gpus;
      spread_nics(cluster_.host, matrix_.gpus);
      say("{} is too fast for one NIC, so one per GPU is assumed instead; --nics gives the real number.",
          printable(log.file));
    }
  }

  void require_nvlink_rate() const {
    if (cluster_.rate(LinkKind::nvlink) > 0 || (cluster_.widest_nvlink() == 0 && cluster_.nvlink_hosts == 1)) return;
    throw InputError({.key = "--gpu"},
                     fmt::format("the table shows NVLinks and {} has none; name the right GPU, or give "
                                 "--nvlink-rate or a log from one node",
                                 in_quotes(cluster_.spec.gpu)));
  }

  /// The table is of the finished cluster, which later logs may have changed.
  void report_fit(const PlacedLog& placed, const std::vector<std::string>& findings) {
    const NcclLog& log = placed.log();
    const auto add = [&](const std::vector<std::string>& lines) {
      report_.insert(report_.end(), lines.begin(), lines.end());
    };
    report_.emplace_back();
    say("Fit to {}, which is {} of {} on {}{}, at a bus bandwidth of {}:", printable(log.file),
        name_of(nccl_test_names, log.test), counted(log.ranks, "GPU"), counted(placed.hosts(), "host"),
        placed.groups().size() > 1 ? fmt::format(", in {} groups", placed.groups().size()) : "",
        format_rate(log.bus_rate));
    const Replay replay = placed.replay(cluster_);
    add(fit_table(log, replay));
    constexpr double conflicting = 1.25;
    if (const double ratio = replay.seconds.back() / log.rows.back().seconds;
        std::max(ratio, 1 / ratio) > conflicting) {
      say("The cluster takes {:.2f} times as long as this log at its largest size, so it conflicts with the other logs "
          "or the flags; keep those that ran as your job will.",
          ratio);
    }
    if (!log.gpu_model.empty() && std::ranges::count(gpu_words_, lowercase(log.gpu_model)) == 0)
      say("Check the GPU: this log ran on {}, and --gpu is {}.", in_quotes(log.gpu_model),
          in_quotes(cluster_.spec.gpu));
    if (log.hosts == 0) say("The log does not list its ranks, which are taken to fill one host after another.");
    add(log.cautions);
    add(findings);
    if (placed.hosts() > cluster_.nvlink_hosts && cluster_.spec.nodes <= cluster_.nvlink_hosts) {
      say("A platform of one node does not use the NICs; give --nodes.");
    }
  }

  const TopoMatrix& matrix_;
  ClusterDraft cluster_;
  bool domain_known_;
  std::vector<std::string> gpu_words_;  ///< Of the profile's name and description, in lower case.
  std::vector<std::string> report_;
};

}  // namespace

ImportedPlatform import_platform(const TopoMatrix& matrix, platform::ClusterSpec spec, const std::vector<NcclLog>& logs,
                                 std::optional<int> nvlink_hosts) {
  return Importer(matrix, std::move(spec), nvlink_hosts).run(logs);
}

}  // namespace bubblesim::importer
