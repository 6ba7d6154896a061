#pragma once

namespace bubblesim {

/// The `bubblesim` program. Returns its exit status.
int run_program(int argc, const char* const* argv);

}  // namespace bubblesim
