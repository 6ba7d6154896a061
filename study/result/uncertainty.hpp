#pragma once

#include <string>

#include "study/result/result.hpp"

/// How sure an answer is (docs/validation.md).
namespace bubblesim::inline result {

/// "training", "lora" or "inference": the kinds of run whose errors are kept apart.
std::string kind_of_job(const Detail& detail);

/// Meant to hold the time of four real runs of five.
TimeRange time_range(const Detail& detail);

/// Says what the range rests on, if that is less than held-out runs of this kind on this GPU. Otherwise it is empty.
std::string range_caveat(const Detail& detail);

/// The share by which one plan must lead another of this workload for that to count as a win.
double tie_margin(const Workload& workload);

/// Whether the peak is so near the usable memory, on either side, that the verdict is within the error.
bool is_tight(const Fit& fit);

}  // namespace bubblesim::inline result
