#pragma once

#include <string>

#include "sim/core/json.hpp"

namespace bubblesim::testing {

struct Screen {
  int width = 1280;
  bool dark = false;
};

/// Opens a report in headless Chromium, runs `probe`, the body of a JavaScript function, and gives what that returns.
/// The probe may call `all(selector)`, `texts(selector)` and `press(node, key)`. Throws if the page or the probe raised
/// an error.
Json inspect_page(const std::string& html, const std::string& probe, Screen screen = {});

/// The same for a chart that was saved as a file of its own.
Json inspect_svg(const std::string& svg, const std::string& probe, Screen screen = {});

/// The text of the page as Chromium prints it.
std::string printed_text(const std::string& html);

}  // namespace bubblesim::testing
