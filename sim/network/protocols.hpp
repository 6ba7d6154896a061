#pragma once

#include <array>
#include <vector>

#include "sim/platform/gpu_profile.hpp"
#include "sim/platform/network.hpp"
#include "sim/workload/workload.hpp"

/// What a collective takes in NCCL beyond the time in which its flows cross the links. The figures are those of
/// NCCL 2.30's src/graph/tuning.cc, and docs/collectives.md gives the formulas.
namespace bubblesim::network {

/// What the overheads depend on, of a group of GPUs.
struct GroupShape {
  int gpus = 0, nodes = 0;
  int channels = 0;
  bool nvlink = true;                             ///< Every hop inside a node is over NVLink.
  double local_latency = 0, network_latency = 0;  ///< Of its routes: the mean inside nodes, and the worst between.
  CollectiveConstants constants;
};

/// The seconds per byte of an algorithm's flows, as set by their slowest link.
struct FlowCost {
  double all = 0;
  double inside_nodes = 0;  ///< Without the flows between nodes.
};

/// The share of its rate that a tree reaches at 64 B, 128 B, and so on. From the last size on it is 1.
using TreeFactors = std::array<double, 24>;

/// The overhead of an algorithm under one of NCCL's protocols.
struct Protocol {
  Algorithm algorithm = Algorithm::ring;
  double latency = 0;
  double seconds_per_byte = 0;
  double seconds_per_root_byte = 0;
  double tree_seconds_per_byte = 0;  ///< The part of the flows' time that `tree_factors` stretch.
  const TreeFactors* tree_factors = nullptr;

  double overhead(double bytes) const;
};

/// Those under which NCCL can run `algorithm` for this group.
std::vector<Protocol> nccl_protocols(Collective kind, Algorithm algorithm, const GroupShape& group,
                                     const FlowCost& flows);

}  // namespace bubblesim::network
