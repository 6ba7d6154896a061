#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/metrics/metrics.hpp"
#include "sim/plan/plan.hpp"

namespace bubblesim {

enum class PartitionRule : std::uint8_t { balanced, blockwise };
constexpr std::array<Named<PartitionRule>, 2> partition_rules{
    {{"balanced", PartitionRule::balanced}, {"blockwise", PartitionRule::blockwise}}};

enum class RecomputeRule : std::uint8_t { none, full, selective, adaptive };
constexpr std::array<Named<RecomputeRule>, 4> recompute_rules{{{"none", RecomputeRule::none},
                                                               {"full", RecomputeRule::full},
                                                               {"selective", RecomputeRule::selective},
                                                               {"adaptive", RecomputeRule::adaptive}}};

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
  bool exportable = false;  ///< Only plans that PyTorch can run.
};

}  // namespace bubblesim
