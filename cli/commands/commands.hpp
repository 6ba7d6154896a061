#pragma once

#include "cli/frame/command_line.hpp"

namespace bubblesim {

Command compare_command();
Command run_command();
Command tune_command();
Command sweep_command();
Command infer_command();
Command validate_command();
Command workload_command();
Command platform_command();

// The subcommands of `platform` that print XML.
Command generate_command();
Command import_command();

inline Option json_option() { return {"json", "", "Print JSON instead of a table"}; }

}  // namespace bubblesim
