#pragma once

#include <cmath>
#include <cstdint>

#include "planners/inference/strategies.hpp"

/// A quick estimate of a run from its first steps, for strategies whose steps after any warm-up are all alike.
namespace bubblesim::inference::planning {

/// The latencies that a run must beat to be of interest.
struct TimesToBeat {
  double approximate = HUGE_VAL, exact = HUGE_VAL;
};

struct Screening {
  enum class Verdict : std::uint8_t {
    fits,
    out_of_memory,
    unsuited,   ///< The strategy has no plan.
    too_slow,   ///< Its compute alone takes longer than the time to beat.
    too_large,  ///< The whole run is over the limit on tasks, or its first steps are too many tasks to be quick.
  };

  Verdict verdict = Verdict::unsuited;
  double seconds = 0;  ///< Of the whole run, if it was simulated.
  bool exact = false;
  double peak_memory_bytes = 0;  ///< If it was simulated.
};

Screening screen(const InferenceStrategy& strategy, const InferenceJob& job, const Reserve& reserve,
                 TimesToBeat to_beat = {});

}  // namespace bubblesim::inference::planning
