#include "cli/program.hpp"

#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim {

int run_program(int argc, const char* const* argv) {
  // A limit on file size then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  set_warning_handler(print_error);
  return run_command_line({compare_command(), run_command(), tune_command(), sweep_command(), infer_command(),
                           workload_command(), platform_command(), validate_command()},
                          argc, argv);
}

}  // namespace bubblesim
