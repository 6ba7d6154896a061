#pragma once

#include <vector>

#include "sim/platform/constants.hpp"
#include "study/validate/measured_runs.hpp"

namespace bubblesim::calibrate {

/// A run that is predicted again and again, under other constants.
struct Trial {
  const validate::RunOutcome* run = nullptr;
  int gpu = 0;  ///< Its type, as an index into each setting.
};

/// Per GPU type, the constants that replace those of the run's own profile.
using Setting = std::vector<platform::ConstantValues>;

/// The seconds of each trial under each setting, in up to `jobs` worker processes. Throws InputError if one fails.
std::vector<std::vector<double>> predict_under(const std::vector<Trial>& trials, const std::vector<Setting>& settings,
                                               int jobs);

}  // namespace bubblesim::calibrate
