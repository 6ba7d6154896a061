#include "cli/commands/commands.hpp"

namespace bubblesim {

Command compare_command() {
  return {
      .name = "compare", .summary = "Not available yet", .examples = {"bubblesim compare"}, .run = [](const Options&) {
        throw std::runtime_error("compare is not available yet");
      }};
}

}  // namespace bubblesim
