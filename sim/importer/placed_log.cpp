#include "sim/importer/placed_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/text.hpp"
#include "sim/engine/engine.hpp"
#include "sim/network/algorithms.hpp"

namespace bubblesim::importer {
namespace {

/// Whether the devices that the log lists can be the table's. A scheduler often shows each process only its own, as 0.
bool devices_differ(const std::vector<NcclLog::Rank>& ranks, int gpus_per_host) {
  std::set<std::pair<int, int>> seen;
  return std::ranges::all_of(ranks, [&](const NcclLog::Rank& rank) {
    return rank.device < gpus_per_host && seen.emplace(rank.host, rank.device).second;
  });
}

std::vector<LinkKind> busiest_kinds(network::Transfer transfer, const Network& network) {
  std::ranges::stable_sort(transfer.loads, std::greater{}, &network::LinkLoad::seconds_per_byte);
  std::vector<LinkKind> kinds;
  for (const network::LinkLoad& load : transfer.loads) {
    // An uplink's rate follows from the NICs'.
    const LinkKind kind = platform::kind_of_link(network.links()[load.link].id).value_or(LinkKind::nic);
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds;
}

/// Each rank sends to the next.
Replay replay_messages(const NcclLog& log, const network::Groups& groups, Engine& engine) {
  network::Groups pairs;
  for (const std::vector<int>& gpus : groups) {
    for (std::size_t i = 0; i < gpus.size(); ++i) pairs.push_back({gpus[i], gpus[(i + 1) % gpus.size()]});
  }
  const network::Transfer transfer = network::message_transfer(engine, pairs);
  Replay replay{.latency = transfer.latency, .busiest = busiest_kinds(transfer, engine)};
  for (const NcclLog::Row& row : log.rows) replay.seconds.push_back(transfer.seconds(row.bytes));
  replay.algorithms.assign(log.rows.size(), Algorithm::direct);
  return replay;
}

network::Choice logged_choice(const network::CollectiveAlgorithms& algorithms, double bytes,
                              const std::vector<Algorithm>& allowed, const std::string& file) {
  if (allowed.empty()) return algorithms.choose(bytes);
  std::optional<network::Choice> best;
  for (const Algorithm algorithm : allowed) {
    const std::optional<network::Choice> choice = algorithms.choose(bytes, algorithm);
    if (choice && (!best || choice->seconds() < best->seconds())) best = choice;
  }
  if (best) return *best;
  throw InputError({file}, fmt::format("NCCL's algorithm was '{}', which is not simulated for these GPUs; check --gpu, "
                                       "or run the test again with NCCL_ALGO=Ring",
                                       name_of(algorithm_names, allowed.front())));
}

Replay replay_collective(const NcclLog& log, const network::Groups& groups, Engine& engine) {
  using enum NcclTest;
  const Collective kind = log.test == all_reduce                            ? Collective::all_reduce
                          : log.test == alltoall                            ? Collective::all_to_all
                          : log.test == all_gather || log.test == broadcast ? Collective::all_gather
                                                                            : Collective::reduce_scatter;
  // A broadcast or reduce takes one lap of the same rings, but sends every rank's part over each hop. The size
  // of an all-to-all is that of one rank's buffer.
  const auto size = static_cast<double>(groups.front().size());
  const double scale = log.test == broadcast || log.test == reduce ? size / (size - 1)
                       : log.test == alltoall                      ? size
                                                                   : 1;
  const network::CollectiveAlgorithms& algorithms = engine.algorithms(kind, groups);
  Replay replay;
  for (const NcclLog::Row& row : log.rows) {
    const network::Choice choice = logged_choice(algorithms, scale * row.bytes, row.algorithms, log.file);
    replay.seconds.push_back(choice.seconds());
    replay.algorithms.push_back(choice.transfer->algorithm);
    if (&row != &log.rows.back()) continue;
    replay.latency = choice.transfer->latency;
    replay.busiest = busiest_kinds(*choice.transfer, engine);
  }
  return replay;
}

}  // namespace

InputError where_were_the_ranks(const NcclLog& log, const std::string& why) {
  return {{log.file},
          fmt::format("were its {} ranks on one host or on several? {}; paste the '# Rank' lines too", log.ranks, why)};
}

PlacedLog::PlacedLog(NcclLog log, int gpus_per_host)
    : log_(std::move(log)), hosts_(log_.hosts > 0 ? log_.hosts : (log_.ranks + gpus_per_host - 1) / gpus_per_host) {
  if (log_.hosts == 0 && hosts_ == 1 && log_.names_hosts) {
    throw where_were_the_ranks(log_, "Its launcher was given a list of hosts");
  }
  const auto refuse_spread = [&] {
    throw InputError({log_.file},
                     fmt::format("its {} on {} are not spread evenly over nodes of {}; use a log from the machines of "
                                 "this table, with its '# Rank' lines",
                                 counted(log_.ranks, "rank"), counted(hosts_, "host"), counted(gpus_per_host, "GPU")));
  };
  const int per_host = ranks_per_host();
  if (log_.ranks % hosts_ != 0 || per_host > gpus_per_host ||
      (log_.hosts == 0 && hosts_ > 1 && per_host < gpus_per_host)) {
    refuse_spread();
  }
  std::vector<NcclLog::Rank> ranks = log_.listed;
  for (int rank = static_cast<int>(ranks.size()); rank < log_.ranks; ++rank) ranks.push_back({rank / per_host});
  const bool by_device = !log_.listed.empty() && devices_differ(ranks, gpus_per_host);
  std::vector<int> placed(hosts_);
  for (const NcclLog::Rank& rank : ranks) {
    if (placed[rank.host] == per_host) refuse_spread();
    groups_.resize(std::max<std::size_t>(groups_.size(), rank.group + 1));
    groups_[rank.group].push_back(rank.host * gpus_per_host + (by_device ? rank.device : placed[rank.host]));
    ++placed[rank.host];
  }
  if (std::ranges::any_of(groups_, [&](const auto& gpus) { return gpus.size() != groups_.front().size(); })) {
    throw InputError({log_.file}, "its groups of ranks differ in size; run the test again without NCCL_TESTS_SPLIT");
  }
}

Replay PlacedLog::replay(const ClusterDraft& cluster) const {
  ClusterDraft rated = cluster;
  // NVLinks that no profile gives a rate wait for this log, and are its bottleneck until then.
  if (rated.rate(LinkKind::nvlink) == 0) rated.spec.intra_rate = 1e6;
  Engine engine(parse_platform(rated.xml(hosts_), "the fit to " + log_.file));
  return log_.test == NcclTest::sendrecv ? replay_messages(log_, groups_, engine)
                                         : replay_collective(log_, groups_, engine);
}

}  // namespace bubblesim::importer
