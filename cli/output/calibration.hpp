#pragma once

#include <string>

#include "sim/core/json.hpp"
#include "study/calibrate/calibration.hpp"

namespace bubblesim::output {

/// As `--json` prints it (docs/calibration.md). `path` is where the stack was written.
Json calibration_json(const calibrate::Calibration& calibration, const std::string& path);
std::string calibration_text(const calibrate::Calibration& calibration, const std::string& path);

}  // namespace bubblesim::output
