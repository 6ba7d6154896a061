#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

/// A plan in words, alike for a result and for a sweep's stored row.
namespace bubblesim::inline result {

/// What is empty or 0 does not apply. In inference there are only the `gpus`.
struct PlanShape {
  int pp = 0, dp = 0, tp = 0, cp = 0, ring = 0, microbatches = 0, microbatch_size = 0, gpus = 0;
  std::string layout, recompute, sharding, skips;
  std::optional<int> recomputed_blocks;
};

/// "2×8", "1×2 cp8".
std::string degrees_text(const PlanShape& shape);
/// "none", "14 blocks", "adaptive".
std::string recompute_text(const PlanShape& shape);
/// "pp 2 × dp 8, 8 microbatches of 4, direct skips".
std::string plan_text(const PlanShape& shape);

/// "50 steps with guidance".
std::string denoising_text(int steps, bool guidance);

/// The first and the last of each run of denoising steps, which count from 0.
using StepSpans = std::vector<std::array<int, 2>>;

/// Of ascending steps.
StepSpans spans_of(const std::vector<int>& steps);
int step_count(const StepSpans& spans);
/// "16–20", "3, 5–49".
std::string spans_text(const StepSpans& spans);

}  // namespace bubblesim::inline result
