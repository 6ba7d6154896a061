#include "cli/commands/commands.hpp"
#include "cli/frame/output.hpp"
#include "cli/platforms/builders.hpp"

namespace bubblesim {

Command platform_command() {
  return {.name = "platform",
          .summary = "Show what is in a cluster, or write one",
          .examples = {"bubblesim platform"},
          .run = [](const Options&) { throw std::runtime_error("platform is not available yet"); },
          .subcommands = {generate_command(), import_command()}};
}

}  // namespace bubblesim
