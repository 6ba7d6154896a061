#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "study/request/options.hpp"

namespace bubblesim::frame {

/// Thrown by a command that Ctrl-C has cut short, once it has printed what it has.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< Whole command lines, for --help.
  std::vector<Option> arguments;      ///< Positional, and optional; they arrive in the options under their names.
  std::vector<OptionGroup> groups;
  /// Prints the answer. Throws InputError for bad input.
  std::function<void(const Options&)> run;
  std::vector<Command> subcommands;
};

/// Parses the arguments, runs the command that they name, and reports any error on one line of standard error.
/// Returns the exit status: 0 if the question was answered, 2 for bad input, 1 for anything else.
int run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace bubblesim::frame
