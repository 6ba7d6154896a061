#pragma once

#include <string>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/engine/engine.hpp"

namespace bubblesim::testing {

/// The ids of a route's links, between spaces.
inline std::string links_on(Engine& engine, int from, int to) {
  return join(transformed(engine.route(from, to).links, [&](int link) { return engine.links()[link].id; }), " ");
}

}  // namespace bubblesim::testing
