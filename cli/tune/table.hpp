#pragma once

#include <string>

#include "cli/tune/answer.hpp"

namespace bubblesim {

/// The ranking, the verdict, how to run each plan again, and what the search did.
std::string tuning_text(const Tuning& tuning);

}  // namespace bubblesim
