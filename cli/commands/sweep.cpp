#include "cli/commands/commands.hpp"

namespace bubblesim {

Command sweep_command() {
  return {.name = "sweep", .summary = "Not available yet", .examples = {"bubblesim sweep"}, .run = [](const Options&) {
            throw std::runtime_error("sweep is not available yet");
          }};
}

}  // namespace bubblesim
