#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/platform/stack_file.hpp"
#include "study/calibrate/least_squares.hpp"
#include "study/validate/measured_runs.hpp"

/// Fits a stack to measured runs, or a GPU's constants to tables of kernels or of collectives (docs/calibration.md).
namespace bubblesim::calibrate {

/// That a stack of software may have for one GPU type.
constexpr int most_software_constants = 8;

struct CalibrationRequest {
  std::optional<std::string> stack;  ///< To start from. By default it is the one that most rows name.
  Place stack_place;
  std::vector<const platform::Constant*> constants;  ///< That may move. If empty, all that such rows are fitted to.
  bool afresh = false;                               ///< Those that the stack does not list start at their estimates.
  int jobs = 1;
};

/// What became of one constant on one GPU type that has rows.
struct ConstantChange {
  std::string gpu;
  const platform::Constant* constant = nullptr;
  Finding finding = Finding::no_effect;
  double before = 0, after = 0;
  bool at_bound = false;
};

struct CalibratedRun {
  std::string id;
  bool held_out = false;
  double measured = 0, before = 0, after = 0;  ///< Seconds.
};

struct Calibration {
  std::string start;  ///< The stack that it started from.
  platform::Stack stack;
  std::vector<ConstantChange> changes;
  std::vector<CalibratedRun> runs;
};

/// The logarithm of the factor by which that type's kernels were moved, if the host's time could as well explain it.
double guessed_move(const Calibration& calibration, const std::string& gpu);

/// Fits to the rows that have a time and are not held out. Throws InputError if there is none, if one cannot be
/// predicted, or if they mix whole runs, kernels and collectives.
Calibration calibrate(std::vector<validate::RunOutcome> runs, const CalibrationRequest& request);

}  // namespace bubblesim::calibrate
