#pragma once

#include <vector>

#include "sim/importer/cluster_draft.hpp"
#include "sim/importer/nccl_log.hpp"
#include "sim/network/transfer.hpp"

namespace bubblesim::importer {

/// What a log's test takes on a cluster, by the model that every simulation uses.
struct Replay {
  std::vector<double> seconds;        ///< Per row of the log.
  std::vector<Algorithm> algorithms;  ///< Per row.
  double latency = 0;                 ///< Of the largest row's algorithm.
  std::vector<LinkKind> busiest;      ///< The kinds of link that the largest row uses, its bottleneck first.
};

/// A log, and the GPUs that its ranks ran on.
class PlacedLog {
 public:
  /// Throws InputError if the ranks do not suit hosts of this size, or if the log leaves open whether they shared one
  /// although its launcher names several.
  PlacedLog(NcclLog log, int gpus_per_host);

  const NcclLog& log() const { return log_; }
  int hosts() const { return hosts_; }
  int ranks_per_host() const { return log_.ranks / hosts_; }
  /// Per group, the GPU of each rank. The first host's GPUs come first in the cluster.
  const network::Groups& groups() const { return groups_; }

  /// Throws InputError if the cluster cannot run an algorithm that the log insists on.
  Replay replay(const ClusterDraft& cluster) const;

 private:
  NcclLog log_;
  int hosts_;
  network::Groups groups_;
};

/// For a log whose figures depend on whether its ranks shared a host.
InputError where_were_the_ranks(const NcclLog& log, const std::string& why);

}  // namespace bubblesim::importer
