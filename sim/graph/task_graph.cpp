#include "sim/graph/task_graph.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/core/limits.hpp"

namespace bubblesim {

void check_duration(double seconds) {
  if (!(seconds <= limits::simulated_seconds)) {
    throw InputError(
        fmt::format("the run would take over the limit of {:g} seconds; check the units of times, sizes and rates",
                    limits::simulated_seconds));
  }
}

Nanoseconds to_nanoseconds(double seconds) {
  check_duration(seconds);
  return std::llround(seconds * 1e9);
}

std::string task_name(const Task& task) {
  const auto [role, stage, microbatch] = task.label;
  if (role > Role::weight_grad || stage < 0) return name_of(roles, role);
  return fmt::format("{}{}{}", stage, "FBIW"[static_cast<int>(role)], microbatch);
}

}  // namespace bubblesim
