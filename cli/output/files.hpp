#pragma once

#include <string>
#include <vector>

#include "cli/output/summary/summary.hpp"
#include "sim/core/json.hpp"
#include "study/answer/answer.hpp"

namespace bubblesim::output {

/// `{"format": 1, "results": [...]}`.
Json results_document(const std::vector<Result>& results);
/// The same with `search` and `paper_choice`.
Json tuning_document(const answer::Tuning& tuning);

/// The simulated results in Chrome's trace event format. Each GPU of each result is a process, with a track for its
/// compute, tracks for what it sends, and a counter for its memory.
std::string chrome_trace(const std::vector<Result>& results);

/// Throws InputError if an output file cannot be written, or would replace an input or another output.
void check_output_paths(const Options& options);

/// Writes the plan, schedule, launch files, trace and report that the options ask for. Of several results, the plan
/// saved is the pick. Throws InputError, before it writes anything, if PyTorch could not run the schedule
/// to be exported.
void write_outputs(const std::vector<Result>& results, const Summary& summary, const Options& options);

}  // namespace bubblesim::output
