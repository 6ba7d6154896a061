#include "tests/support/program.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <regex>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"

namespace bubblesim::testing {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

Finished shell(const std::string& command) {
  const Scratch scratch;
  const int status =
      std::system(("cd " + shell_word(scratch.path()) + " && (" + command + "\n) >.out 2>.err </dev/null").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(scratch.path(".out")),
          read_text(scratch.path(".err"))};
}

std::string unwrapped(const std::string& text) {
  return std::regex_replace(text, std::regex(R"( \\\n +|\n  (?! |bubblesim run))"), " ");
}

Finished program(const std::vector<std::string>& arguments) {
  std::string command = shell_word(build_path("bubblesim"));
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  return shell(command);
}

Json program_json(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Finished finished = program(arguments);
  if (finished.status != 0) throw std::runtime_error(finished.err);
  return Json::parse(finished.out);
}

}  // namespace bubblesim::testing
