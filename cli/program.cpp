#include "cli/program.hpp"

#include "cli/commands/commands.hpp"

namespace bubblesim {

int run_program(int argc, const char* const* argv) {
  return run_command_line({compare_command(), run_command(), tune_command(), sweep_command(), infer_command(),
                           workload_command(), platform_command(), validate_command()},
                          argc, argv);
}

}  // namespace bubblesim
