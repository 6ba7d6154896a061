#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/importer/placed_log.hpp"

namespace bubblesim::importer {

/// The time that a replay's bytes take, over the time that the log's did. The largest sizes decide it, and what even
/// the smallest take does not count. Throws InputError if the sizes are too small to show a rate.
double slowdown(const NcclLog& log, const Replay& replay);

struct RateFit {
  std::set<LinkKind> raised;        ///< Other kinds, which were too slow for the log.
  std::optional<LinkKind> blocked;  ///< A settled kind that is too slow for it.
};

/// Gives `target` the least rate at which the cluster keeps up with the log. Other kinds of link are raised as far as
/// that takes, unless they are `settled`.
RateFit fit_rate(ClusterDraft& cluster, const PlacedLog& placed, LinkKind target, const std::set<LinkKind>& settled);

/// The latency between hosts, or else inside a node, at which the cluster takes the log's times at its small sizes.
/// Nothing if the log has none, is not of a collective on rings or trees, or needs no more than the usual latency.
std::optional<double> fit_latency(ClusterDraft cluster, const PlacedLog& placed, bool between_nodes);

/// A table of measured and simulated times, and lines on their errors.
std::vector<std::string> fit_table(const NcclLog& log, const Replay& replay);

}  // namespace bubblesim::importer
