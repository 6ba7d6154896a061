#include "cli/program.hpp"

#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim {

int run_program(int argc, const char* const* argv) {
  // A limit on file size then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  set_warning_handler(output::print_error);
  std::vector all{commands::compare_command(),  commands::run_command(),      commands::tune_command(),
                  commands::sweep_command(),    commands::infer_command(),    commands::workload_command(),
                  commands::platform_command(), commands::validate_command(), commands::calibrate_command()};
  all.push_back(commands::reference_command(all));
  return frame::run_command_line(all, argc, argv);
}

}  // namespace bubblesim
