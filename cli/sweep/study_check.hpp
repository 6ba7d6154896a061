#pragma once

#include <map>
#include <string>

#include "cli/sweep/study.hpp"

namespace bubblesim {

/// Reads every value and every file that the study names, each on its own, and throws InputError for a bad one.
/// Whether values suit each other is left to the points.
void check_study(const Study& study);

/// Fingerprints of all that a study's rows depend on, by what a user would call it: "the study", "the program", and
/// each input file as the study names it. Comments and layout of the study do not count.
using Fingerprints = std::map<std::string, std::string>;
Fingerprints study_fingerprints(const Study& study);

}  // namespace bubblesim
