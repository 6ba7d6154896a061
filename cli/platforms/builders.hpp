#pragma once

#include "cli/frame/command_line.hpp"

namespace bubblesim {

/// The subcommands of `platform` that print XML.
Command generate_command();
Command import_command();

}  // namespace bubblesim
