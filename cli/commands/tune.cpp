#include "cli/commands/commands.hpp"

namespace bubblesim {

Command tune_command() {
  return {.name = "tune", .summary = "Not available yet", .examples = {"bubblesim tune"}, .run = [](const Options&) {
            throw std::runtime_error("tune is not available yet");
          }};
}

}  // namespace bubblesim
