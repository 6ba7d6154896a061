#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/validate/measured_runs.hpp"

namespace bubblesim::calibrate {

/// That of the built-in GPU profiles.
inline const std::string default_stack = "pytorch";

struct FittedRow {
  validate::RunOutcome run;  ///< With a measured time, a request and a prediction.
  std::string gpu;           ///< Its type, as stacks name it.
  GpuProfile profile;
};

struct FittedRows {
  std::vector<FittedRow> rows;
  platform::FittedTo kind = platform::FittedTo::runs;
  std::string stack;  ///< Under which all of them ran.
};

/// Predicts the rows that have a time under `stack`, or else under the one that most of them name. Throws InputError
/// for what no fit can use.
FittedRows fitted_rows(std::vector<validate::RunOutcome> runs, const std::optional<std::string>& stack,
                       const Place& place, int jobs);

}  // namespace bubblesim::calibrate
