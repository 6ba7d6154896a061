#pragma once

#include <string>
#include <vector>

#include "sim/core/json.hpp"

namespace bubblesim::testing {

struct Finished {
  int status = 0;
  std::string out, err;
};

/// Runs a shell command line in an empty folder.
Finished shell(const std::string& command);
std::string shell_word(const std::string& text);

/// A terminal's text with each paragraph and each command on one line again.
std::string unwrapped(const std::string& text);

/// Runs the built `bubblesim` in an empty folder.
Finished program(const std::vector<std::string>& arguments);
/// The same with `--json`. Throws unless it succeeds.
Json program_json(std::vector<std::string> arguments);

}  // namespace bubblesim::testing
