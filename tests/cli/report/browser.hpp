#pragma once

#include <string>

#include "sim/core/json.hpp"

namespace bubblesim::testing {

/// Opens a report in headless Chromium, runs `probe`, the body of a JavaScript function, and gives what that returns.
/// The probe may call `all(selector)` and `texts(selector)`. Throws if the page or the probe raised an error.
Json inspect_page(const std::string& html, const std::string& probe);

}  // namespace bubblesim::testing
