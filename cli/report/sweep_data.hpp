#pragma once

#include "sim/core/json.hpp"

namespace bubblesim {

/// What the page of a sweep draws, from the content of its results.json. A row is a short list, and each distinct text
/// stands once in `texts`. An axis of link rates gets its `rates` in bytes per second.
Json sweep_data(const Json& sweep);

}  // namespace bubblesim
