#include "cli/commands/commands.hpp"

namespace bubblesim {

Command infer_command() {
  return {.name = "infer", .summary = "Not available yet", .examples = {"bubblesim infer"}, .run = [](const Options&) {
            throw std::runtime_error("infer is not available yet");
          }};
}

}  // namespace bubblesim
