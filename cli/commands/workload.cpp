#include "cli/commands/commands.hpp"

namespace bubblesim {

Command workload_command() {
  return {.name = "workload",
          .summary = "Not available yet",
          .examples = {"bubblesim workload"},
          .run = [](const Options&) { throw std::runtime_error("workload is not available yet"); }};
}

}  // namespace bubblesim
