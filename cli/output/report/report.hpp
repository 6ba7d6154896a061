#pragma once

#include <string>
#include <vector>

#include "cli/output/report/sweep_data.hpp"
#include "study/result/result.hpp"

/// Reports are single HTML files that work offline.
namespace bubblesim::output {

/// Of `run`, `compare`, `tune` or `infer`. Results without a Detail are only rows of the table.
std::string results_report(const std::vector<Result>& results);

std::string sweep_report(SweepData data);

}  // namespace bubblesim::output
