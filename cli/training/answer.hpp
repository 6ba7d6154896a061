#pragma once

#include <string>
#include <vector>

#include "cli/inputs/resources.hpp"
#include "cli/results/result.hpp"

namespace bubblesim {

/// Every option that `answer_training` reads.
std::vector<OptionGroup> training_option_groups();

/// A result for the saved plan or the schedule that the options name, and one for each strategy that they name, or
/// else for each of the list `fallback`. Prints nothing and writes no file.
std::vector<Result> answer_training(const Options& options, Resources& resources, const std::string& fallback);

}  // namespace bubblesim
