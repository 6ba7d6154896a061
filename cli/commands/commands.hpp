#pragma once

#include "cli/frame/command_line.hpp"

namespace bubblesim::commands {

frame::Command compare_command();
frame::Command run_command();
frame::Command tune_command();
frame::Command sweep_command();
frame::Command infer_command();
frame::Command validate_command();
frame::Command calibrate_command();
frame::Command workload_command();
frame::Command platform_command();
frame::Command reference_command(const std::vector<frame::Command>& others);

// The subcommands of `platform` that print XML.
frame::Command generate_command();
frame::Command import_command();

inline Option json_option() { return {"json", "", "Print JSON instead of a table"}; }

}  // namespace bubblesim::commands
