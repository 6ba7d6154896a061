#pragma once

#include "sim/core/descriptor.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// The child's side of an Engine: loads the platform, sends its links, and answers requests until the socket closes.
void serve_engine(const Platform& platform, const Descriptor& socket);

InputError no_route(const Platform& platform, int from, int to);

}  // namespace bubblesim
