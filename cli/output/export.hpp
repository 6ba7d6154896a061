#pragma once

#include <string>

#include "study/result/result.hpp"

/// The files from which a simulated result is run again, or for real.
namespace bubblesim::output {

/// Saves the training plan as YAML, or as JSON if `path` says so.
void save_plan(const Result& result, const std::string& path);

/// Writes what launches the result into `folder`, with a note on how to start it, and warns of what will differ.
/// `row` names its point in a sweep.
void export_launches(const Result& result, const std::string& folder, const std::string& row = "");

/// The path of that note.
std::string launch_note_in(const std::string& folder);

}  // namespace bubblesim::output
