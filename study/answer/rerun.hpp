#pragma once

#include <string>
#include <utility>
#include <vector>

#include "study/request/request.hpp"

namespace bubblesim::answer {

/// Options by name, with their values as a user writes them.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// What a search chose for `request`. Those that `run` would choose anyway are left out.
Choices chosen_options(const Settings& settings, const Request& request);

/// The `bubblesim run` command for those choices. The request has a global batch.
std::string rerun_command(const Request& request, const Settings& settings);

}  // namespace bubblesim::answer
