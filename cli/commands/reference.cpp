#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "study/result/fields.hpp"

namespace bubblesim::commands {
namespace {

Json option_reference(const Option& option, const std::string& heading) {
  return {{"name", option.name},       {"heading", option.heading.empty() ? heading : option.heading},
          {"value", option.value},     {"help", option.help},
          {"repeats", option.repeats}, {"whole", option.range.has_value()}};
}

void add_command_reference(const frame::Command& command, const std::string& parent, Json& commands) {
  Json flags = Json::array();
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) flags.push_back(option_reference(option, group.title));
  }
  commands.push_back(
      {{"name", parent + command.name},
       {"summary", command.summary},
       {"arguments", transformed(command.arguments, [](const Option& one) { return option_reference(one, ""); })},
       {"flags", std::move(flags)}});
  for (const frame::Command& subcommand : command.subcommands)
    add_command_reference(subcommand, command.name + ' ', commands);
}

}  // namespace

frame::Command reference_command(const std::vector<frame::Command>& others) {
  const auto run = [others](const Options&) {
    Json commands = Json::array();
    for (const frame::Command& command : others) add_command_reference(command, "", commands);
    output::print_json({{"format", 1}, {"commands", std::move(commands)}, {"fields", field_reference()}});
  };
  return {.name = "reference",
          .summary = "Print every flag and result field as JSON, for tools",
          .examples = {"bubblesim reference"},
          .run = run};
}

}  // namespace bubblesim::commands
