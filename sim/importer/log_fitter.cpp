#include "sim/importer/log_fitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/core/units.hpp"

namespace bubblesim::importer {
namespace {

/// A link whose own limit is within this factor of a log's rate may be what held the log back.
constexpr double near_limit = 1.15;
/// The same for rings over PCIe whose rates are only estimates.
constexpr double near_estimated_limit = 2;

constexpr std::string_view only_compared = "Other logs gave the rates of its links, so this one is only compared.";

InputError flag_beside_log(LinkKind kind) {
  return {{.key = std::string(row_of(kind).flag)}, "the log of --nccl fits this rate; drop the flag or the log"};
}

}  // namespace

LogFitter::LogFitter(ClusterDraft& cluster) : cluster_(cluster) {
  for (std::size_t i = 0; i < platform::link_kinds.size(); ++i) {
    if (cluster.spec.*platform::link_kinds[i].rate) flagged_.insert(static_cast<LinkKind>(i));
  }
  settled_ = flagged_;
}

std::vector<std::string> LogFitter::fit(const PlacedLog& placed) {
  const bool between = placed.hosts() > cluster_.nvlink_hosts;
  if (between) {
    fit_between(placed);
  } else {
    fit_inside(placed);
  }
  std::optional<double>& latency = between ? cluster_.spec.network_latency : cluster_.spec.intra_latency;
  if (!latency) {
    latency = fit_latency(cluster_, placed, between);
    if (latency) {
      said_.push_back(fmt::format("Its small sizes need a latency of {} {}.", format_seconds(*latency),
                                  between ? "between nodes" : "inside a node"));
    }
  }
  return std::exchange(said_, {});
}

std::optional<LinkKind> LogFitter::kind_measured(const NcclLog& log, const Replay& replay) const {
  const LinkKind bottleneck = replay.busiest.front();
  const auto is_open = [&](LinkKind kind) { return kind != LinkKind::nic && !settled_.contains(kind); };
  if (slowdown(log, replay) > 1 / near_limit) return is_open(bottleneck) ? std::optional(bottleneck) : std::nullopt;
  // Of what could explain a slow log, the bridge varies most between machines, and the fewest other transfers cross it.
  if (is_open(LinkKind::bridge) && std::ranges::count(replay.busiest, LinkKind::bridge) > 0) return LinkKind::bridge;
  const auto open = std::ranges::find_if(
      replay.busiest, [&](LinkKind kind) { return is_open(kind) && (kind == bottleneck || kind != LinkKind::nvlink); });
  return open == replay.busiest.end() ? std::nullopt : std::optional(*open);
}

void LogFitter::fit_inside(const PlacedLog& placed) {
  const Replay replay = placed.replay(cluster_);
  if (const auto target = kind_measured(placed.log(), replay)) {
    fit_kind(placed, *target);
    if (target == LinkKind::nvlink) doubt_switch_reduction(placed);
    return;
  }
  if (flagged_.contains(replay.busiest.front())) throw flag_beside_log(replay.busiest.front());
  said_.emplace_back(only_compared);
}

void LogFitter::fit_kind(const PlacedLog& placed, LinkKind target) {
  std::set<LinkKind> kept = settled_;
  kept.insert(LinkKind::nic);
  const RateFit fit = fit_rate(cluster_, placed, target, kept);
  if (target == LinkKind::nvlink) check_nvlinks(placed);
  settled_.insert(target);
  say_rate(target);
  say_others(fit);
}

/// NVLinks differ little between machines, so a log far below their usual rate crossed something else.
void LogFitter::check_nvlinks(const PlacedLog& placed) const {
  constexpr double least_share = 0.3, least_share_if_unplaced = 0.6;
  const NcclLog& log = placed.log();
  const double usual = cluster_.links.nvlink_rate;
  const double fitted = cluster_.rate(LinkKind::nvlink);
  if (log.hosts == 0 && (usual > 0 ? fitted < least_share_if_unplaced * usual : cluster_.spec.nodes > 1)) {
    throw where_were_the_ranks(log, "It may be too slow for NVLinks");
  }
  if (fitted >= least_share * usual) return;
  throw InputError({log.file},
                   fmt::format("this would leave each NVLink {} of its usual {}, so the ranks did not use them: they "
                               "were on hosts or containers of one name, or peer access was off. Use another log, or "
                               "give --nvlink-rate in its place",
                               format_rate(fitted), format_rate(usual)));
}

/// A ring on sound NVLinks takes about as long as reduction in the switch on slow ones.
void LogFitter::doubt_switch_reduction(const PlacedLog& placed) {
  const double share = cluster_.rate(LinkKind::nvlink) / cluster_.links.nvlink_rate;
  if (share > 1 / near_limit || placed.log().rows.back().algorithms.size() == 1 ||
      placed.replay(cluster_).algorithms.back() != Algorithm::nvls)
    return;
  said_.push_back(fmt::format(
      "That is {} of the usual rate, if NCCL reduced in the switch, which the log does not say. If it ran a ring, the "
      "NVLinks are faster; import a log of all_gather_perf instead, or run the test with NCCL_DEBUG=INFO.",
      format_percent(share)));
}

void LogFitter::fit_between(const PlacedLog& placed) {
  if (settled_.contains(LinkKind::nic) && !flagged_.contains(LinkKind::nic)) {
    said_.emplace_back(only_compared);
    return;
  }
  const double assumed = cluster_.rate(LinkKind::nic);
  const RateFit fit = fit_rate(cluster_, placed, LinkKind::nic, settled_);
  const double least = cluster_.rate(LinkKind::nic);

  ClusterDraft faster = cluster_;
  faster.spec.nic_rate = 100 * least;
  const Replay without_network = placed.replay(faster);
  const LinkKind inside = without_network.busiest.front();
  const bool guessed = inside != LinkKind::nvlink && !settled_.contains(inside) && placed.ranks_per_host() > 1 &&
                       !joined_by_nvlinks(cluster_.host);
  const bool only_a_bound = slowdown(placed.log(), without_network) > 1 / (guessed ? near_estimated_limit : near_limit);
  if (flagged_.contains(LinkKind::nic) && (!only_a_bound || assumed < least)) throw flag_beside_log(LinkKind::nic);
  cluster_.spec.nic_rate_is_bound = only_a_bound && !flagged_.contains(LinkKind::nic);
  if (!only_a_bound) {
    settled_.insert(LinkKind::nic);
    say_rate(LinkKind::nic);
    say_others(fit);
    if (guessed)
      said_.emplace_back("If PCIe is much slower than estimated, the NICs are faster; add a log from one node.");
    return;
  }

  said_.push_back(
      fmt::format("{} may be the limit here, so the log gives only a lower bound: each NIC reaches at least {}.",
                  inside == LinkKind::nvlink ? "NVLink" : "PCIe", format_rate(least)));
  say_others(fit);
  if (assumed <= least) return;
  cluster_.spec.nic_rate = assumed;
  if (!flagged_.contains(LinkKind::nic)) {
    said_.push_back(fmt::format("They are taken to reach {}; give --nic-rate, or a log of one GPU on each host.",
                                format_rate(assumed)));
  }
  const auto target = guessed ? kind_measured(placed.log(), placed.replay(cluster_)) : std::nullopt;
  if (target && target != LinkKind::nvlink) fit_kind(placed, *target);
}

void LogFitter::say_rate(LinkKind kind) {
  constexpr double fastest_slot = 128e9;  // PCIe 6 x16.
  constexpr double most_over_usual_nvlink = 1.4;
  const double rate = cluster_.rate(kind);
  std::string sentence = fmt::format("So {} reaches {}", row_of(kind).words, format_rate(rate));
  if (const int widest = cluster_.widest_nvlink(); kind == LinkKind::nvlink && widest > 1) {
    sentence += fmt::format(", and {} together {}", widest, format_rate(widest * rate));
  }
  said_.push_back(sentence + ".");
  const double usual_nvlink = cluster_.links.nvlink_rate;
  const bool too_fast = kind == LinkKind::nvlink ? usual_nvlink > 0 && rate > most_over_usual_nvlink * usual_nvlink
                                                 : kind != LinkKind::host_memory && rate > fastest_slot;
  if (too_fast) said_.emplace_back("Check that the log is from these machines: that is too fast for such a link.");
}

void LogFitter::say_others(const RateFit& fit) {
  for (const LinkKind kind : fit.raised) {
    said_.push_back(fmt::format("To carry that, {} is raised to {}, which is a lower bound.", row_of(kind).words,
                                format_rate(cluster_.rate(kind))));
  }
  if (!fit.blocked) return;
  said_.push_back(fmt::format("The log is faster than {} allows at {}, so that rate is only a lower bound; check {}.",
                              row_of(*fit.blocked).words, format_rate(cluster_.rate(*fit.blocked)),
                              flagged_.contains(*fit.blocked) ? row_of(*fit.blocked).flag : "the other logs"));
}

}  // namespace bubblesim::importer
