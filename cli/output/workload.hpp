#pragma once

#include <string>

#include "sim/core/json.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::output {

/// Its layers, skips, conditioning and totals.
std::string workload_text(const Workload& workload);
Json workload_json(const Workload& workload);

}  // namespace bubblesim::output
