#include "cli/commands/commands.hpp"

namespace bubblesim {

Command run_command() {
  return {.name = "run", .summary = "Not available yet", .examples = {"bubblesim run"}, .run = [](const Options&) {
            throw std::runtime_error("run is not available yet");
          }};
}

}  // namespace bubblesim
