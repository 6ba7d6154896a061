#pragma once

#include <string>

#include "sim/core/json.hpp"

namespace bubblesim {

/// The results of a sweep's document as CSV: a column per axis, then one per scalar field, with dots in nested names.
/// Text that a spreadsheet would run as a formula starts with an apostrophe.
std::string sweep_csv(const Json& sweep);

}  // namespace bubblesim
