#pragma once

#include <string>

#include "cli/output/summary/summary.hpp"

/// Reports are single HTML files that work offline.
namespace bubblesim::output {

/// Of `run`, `compare`, `tune` or `infer`.
std::string results_report(const Summary& summary);

/// `charts` comes from SweepData.
std::string sweep_report(const Summary& summary, Json charts);

}  // namespace bubblesim::output
