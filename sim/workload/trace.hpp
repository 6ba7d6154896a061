#pragma once

#include <string>

#include "sim/workload/workload.hpp"

namespace bubblesim::workload {

/// Reads a YAML workload trace (docs/traces.md). `file` is for errors.
Workload parse_trace(const std::string& text, const std::string& file);

/// The trace that `parse_trace` reads back to an equal workload.
std::string trace_text(const Workload& workload);

}  // namespace bubblesim::workload
