#pragma once

#include <string>
#include <vector>

#include "sim/platform/platform.hpp"

namespace bubblesim::platform {

/// Takes away the GPUs whose host or node matches one of the globs. Their links stay, for routes that pass them.
/// Throws InputError if a glob matches nothing, or if no GPU is left.
void leave_out(const std::vector<std::string>& globs, const Place& place, Platform& platform);

}  // namespace bubblesim::platform
