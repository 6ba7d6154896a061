#pragma once

#include <string>
#include <vector>

#include "cli/output/summary/summary.hpp"

/// Answers as text for a terminal. Each opens with its verdict.
namespace bubblesim::output {

/// With why each row takes as long as it does.
std::string comparison_text(const Summary& summary);
/// The same, and of a lone result also its `detail_text`.
std::string run_text(const Summary& summary);
/// With the command for each row.
std::string tuning_text(const Summary& summary);
/// Only the first rows.
std::string sweep_text(Summary summary);

/// Of a result that was simulated: where its time and bytes go, its planning, stages, GPUs and busiest links.
std::string detail_text(const Result& result);

/// A list under its heading, after a blank line, or nothing if there are none.
std::string assumptions_text(const std::vector<std::string>& sentences);

}  // namespace bubblesim::output
