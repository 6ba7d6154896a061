#include "cli/commands/commands.hpp"

namespace bubblesim {

Command platform_command() {
  return {.name = "platform",
          .summary = "Not available yet",
          .examples = {"bubblesim platform"},
          .run = [](const Options&) { throw std::runtime_error("platform is not available yet"); }};
}

}  // namespace bubblesim
