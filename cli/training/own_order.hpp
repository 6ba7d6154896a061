#pragma once

#include <optional>

#include "cli/inputs/resources.hpp"
#include "cli/results/result.hpp"

namespace bubblesim {

/// `--schedule` and `--plan`.
OptionGroup own_order_options();

/// The result of whichever of the two is given. Adds to `options` what the file fixes, such as pp and the microbatch
/// count, and throws InputError if an option contradicts it.
std::optional<Result> answer_own_order(Options& options, Resources& resources);

}  // namespace bubblesim
