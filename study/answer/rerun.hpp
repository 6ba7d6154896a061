#pragma once

#include <string>
#include <utility>
#include <vector>

#include "study/result/result.hpp"

namespace bubblesim::answer {

/// Options by name, with their values as a user writes them.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// What a search chose for `request`. Those that `run` would choose anyway are left out.
Choices chosen_options(const Settings& settings, const Request& request);

/// The `bubblesim run` command for those choices. The request has a global batch.
std::string rerun_command(const Request& request, const Settings& settings);

/// The command that gives this result alone. It is empty for a search that found no plan.
std::string command_of(const Result& result);

}  // namespace bubblesim::answer
