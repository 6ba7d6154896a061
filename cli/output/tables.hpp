#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/output/terminal.hpp"
#include "study/answer/answer.hpp"

/// Results as text for people.
namespace bubblesim::output {

/// What was simulated, a row per result, and why each takes as long as it does.
std::string comparison_text(const std::vector<Result>& results);

/// The same, and of a lone result also its planning, stages, devices and busiest links.
std::string run_text(const std::vector<Result>& results);

/// The ranking, the verdict, how to run each plan again, and what the search did.
std::string tuning_text(const answer::Tuning& tuning);

/// Inference results for people: a row each, then why, then the notes. A lone result also shows each GPU's memory.
std::string inference_text(const std::vector<Result>& results);

// Parts of those.

struct ResultColumn {
  std::string heading;
  std::function<std::string(const Result&)> cell;
  Table::Align align = Table::Align::right;
};

/// A row per result: the `columns`, its peak memory and whether it fits. Of one that was not simulated, only the first
/// column is asked.
std::string results_table(const std::vector<Result>& results, std::vector<ResultColumn> columns);

/// The bottleneck of a result that was simulated, and the algorithms of its collectives.
std::string findings_text(const Result& result);
/// The findings or the reason of each result, and both for one that does not fit, as lines for under a table.
std::string explanation_text(const std::vector<Result>& results);

/// A list under its heading, after a blank line, or nothing if there are none.
std::string assumptions_text(const std::vector<std::string>& sentences);

/// The heading that all simulated results share, or else that they differ in `aspects`.
std::string shared_heading(const std::vector<Result>& results, std::string (*heading)(const Result&),
                           const char* aspects);

/// The iteration's or the latency's range.
ResultColumn range_column();
/// What the ranges and any tight verdict mean, as lines for under a table.
std::string certainty_text(const std::vector<Result>& results);

// Cells of a training result.
std::string microbatches_text(const Result& result);
std::string samples_per_second_text(const Result& result);

}  // namespace bubblesim::output
