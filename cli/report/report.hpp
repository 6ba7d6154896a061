#pragma once

#include <string>
#include <vector>

#include "cli/results/result.hpp"

/// Reports are single HTML files that work offline.
namespace bubblesim {

/// Of `run`, `compare`, `tune` or `infer`. Results without a Detail are only rows of the table.
std::string results_report(const std::vector<Result>& results);

/// Of a sweep, from the content of its results.json.
std::string sweep_report(const Json& sweep);

}  // namespace bubblesim
