#pragma once

#include <string>

#include "sim/workload/trace_notes.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::workload {

/// Reads a YAML workload trace (docs/traces.md). `file` is for errors.
Trace parse_trace(const std::string& text, const std::string& file);

/// Reads one of a trace's `forms`. It has sizes, operations and edges, but neither parameters nor times.
Trace parse_form(const RecordedForm& recorded);

/// The trace that `parse_trace` reads back to an equal workload.
std::string trace_text(const Workload& workload);

}  // namespace bubblesim::workload
