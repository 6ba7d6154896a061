#include "sim/plan/mesh.hpp"

#include <fmt/core.h>

namespace bubblesim::plan {

std::optional<std::string> shard_group_fault(int size, int dp) {
  if (size == 0 || size >= dp || (size > 0 && dp % size == 0)) return std::nullopt;
  return fmt::format("{} replicas do not form shard groups of {}; give a --shard-group that divides {}", dp, size, dp);
}

}  // namespace bubblesim::plan
