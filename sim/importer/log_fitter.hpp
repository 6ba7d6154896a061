#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/importer/fit.hpp"

namespace bubblesim::importer {

/// Decides which links each log measures, fits them, and says so. Logs from inside a node must come first.
class LogFitter {
 public:
  /// The rates that `cluster` already has are flags, which no log changes.
  explicit LogFitter(ClusterDraft& cluster);

  /// Returns sentences on what the log settled. Throws InputError if flags give every rate that it could, or if it is
  /// too slow to be of the NVLinks that it seems to cross.
  std::vector<std::string> fit(const PlacedLog& placed);

 private:
  /// The kind of link inside a node, among those not yet settled, whose rate the log is taken to show.
  std::optional<LinkKind> kind_measured(const NcclLog& log, const Replay& replay) const;
  void fit_inside(const PlacedLog& placed);
  void fit_between(const PlacedLog& placed);
  void fit_kind(const PlacedLog& placed, LinkKind target);
  void check_nvlinks(const PlacedLog& placed) const;
  void doubt_switch_reduction(const PlacedLog& placed);
  void say_rate(LinkKind kind);
  void say_others(const RateFit& fit);

  ClusterDraft& cluster_;
  std::set<LinkKind> flagged_;
  std::set<LinkKind> settled_;  ///< By a flag or an earlier log.
  std::vector<std::string> said_;
};

}  // namespace bubblesim::importer
