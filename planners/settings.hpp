#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/metrics/metrics.hpp"
#include "sim/plan/plan.hpp"

namespace bubblesim {

enum class PartitionRule : std::uint8_t { balanced, blockwise, unet_blocks, mirrored };
constexpr std::array<Named<PartitionRule>, 4> partition_rules{{{"balanced", PartitionRule::balanced},
                                                               {"blockwise", PartitionRule::blockwise},
                                                               {"unet-blocks", PartitionRule::unet_blocks},
                                                               {"mirrored", PartitionRule::mirrored}}};

enum class RecomputeRule : std::uint8_t { none, full, selective, adaptive, per_op, blocks };
constexpr std::array<Named<RecomputeRule>, 6> recompute_rules{{{"none", RecomputeRule::none},
                                                               {"full", RecomputeRule::full},
                                                               {"selective", RecomputeRule::selective},
                                                               {"adaptive", RecomputeRule::adaptive},
                                                               {"per-op", RecomputeRule::per_op},
                                                               {"blocks", RecomputeRule::blocks}}};

/// How `pulse` orders its work: by the stages' real times, or as its paper does, with every pass one slot long.
enum class Ordering : std::uint8_t { timed, slots };
constexpr std::array<Named<Ordering>, 2> orderings{{{"timed", Ordering::timed}, {"slots", Ordering::slots}}};

/// What `auto` can be told to do without.
enum class Idea : std::uint8_t { split_backward, device_balance, free_placement, link_costs };
constexpr std::array<Named<Idea>, 4> ideas{{{"split-backward", Idea::split_backward},
                                            {"device-balance", Idea::device_balance},
                                            {"free-placement", Idea::free_placement},
                                            {"link-costs", Idea::link_costs}}};

/// What the user asked of a strategy. An empty optional leaves the choice to it.
struct Settings {
  int pp = 1, dp = 1, tp = 1;
  int microbatch_size = 1;
  int microbatches = 4;
  Layout layout = Layout::dp_inside;
  Transfers transfers = Transfers::overlap;
  std::optional<SkipRouting> skips;
  std::optional<Sharding> sharding;
  std::optional<RecomputeRule> recompute;
  PartitionRule partition = PartitionRule::balanced;
  std::vector<int> cuts;  ///< The first layer of each stage after the first; ascending. Overrides `partition`.
  int chunks = 2;
  int waves = 2;
  std::optional<int> in_flight;
  double bucket_bytes = default_bucket_bytes;
  Reserve reserve;
  bool exportable = false;          ///< Only plans that PyTorch can run.
  double communication_weight = 1;  ///< PULSE's λ.
  Ordering ordering = Ordering::timed;
  int solver_nodes = 100;  ///< Of an ILP's search tree; 0 for no ILP.
  double effort = 1;       ///< Scales the number of steps that searches take.
  std::vector<Idea> without;

  std::optional<int> shard_group;  ///< As in Plan.
  ShardingStyle sharding_style = ShardingStyle::ideal;
  int cp = 1, ring = 1;  ///< These and the next three are as in Plan.
  Offload offload;
  int swap_blocks = 0;
  bool step_in_backward = false;

  /// A sharded optimizer takes larger buckets than `default_bucket_bytes` in a large group, whatever `bucket_bytes` is.
  bool grow_buckets = false;
  /// The share of the usable memory that `blocks` leaves free, and `adaptive` once it has to recompute at all.
  double headroom = 0;
  /// `pulse` and `adapipe` cut as their papers do, and no order holds less in order to fit. Otherwise, at a
  /// `communication_weight` of 1, they simulate the cuts of many weights and keep the best.
  bool as_published = false;
  /// By what share `auto`'s own plan must be faster than the best named one to replace it.
  std::optional<double> min_lead;

  bool uses(Idea idea) const { return std::ranges::find(without, idea) == without.end(); }
};

}  // namespace bubblesim
