#pragma once

#include <string>

#include "cli/output/summary/summary.hpp"

/// The parts of a report that need no script, and so show in a mail's preview. No text can become markup in them.
namespace bubblesim::output {

std::string html_text(std::string_view text);

/// The title, the answer and its main figures.
std::string header_html(const Summary& summary);
std::string ranking_html(const Summary& summary);
/// What was simulated, and the assumptions.
std::string grounds_html(const Summary& summary);
/// The width of a window, in pixels, that surely holds the ranking as a table.
int ranking_width(const Summary& summary);

}  // namespace bubblesim::output
