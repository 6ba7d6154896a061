#include "cli/frame/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/output/terminal.hpp"

namespace bubblesim::frame {
namespace {

void declare(CLI::App& parent, const Command& command) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  app.footer(fmt::format("Example{}:\n  {}", command.examples.size() > 1 ? "s" : "", join(command.examples, "\n  ")));
  for (const Option& argument : command.arguments)
    app.add_option(argument.name, argument.help)->type_name(argument.value);
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      const std::string flag = "--" + option.name;
      CLI::Option* declared = option.value.empty() ? app.add_flag(flag)->description(option.help)
                                                   : app.add_option(flag, option.help)->type_name(option.value);
      declared->group(option.heading.empty() ? group.title : option.heading)->take_all();
    }
  }
  for (const Command& subcommand : command.subcommands) declare(app, subcommand);
}

Options collect(const CLI::App& app, const Command& command) {
  Options options;
  for (const Option& argument : command.arguments) {
    for (const std::string& value : app.get_option(argument.name)->results()) {
      options.add(argument.name, value, {.key = argument.name});
    }
  }
  for (const Option& option : options_in(command.groups)) {
    for (const std::string& value : app.get_option("--" + option.name)->results()) {
      if (!option.repeats && options.text(option.name).value_or(value) != value) {
        throw InputError(options.place(option.name), "given twice with different values; keep one");
      }
      options.add(option.name, value);
    }
  }
  return options;
}

void refuse_extras(const CLI::App& app, const std::vector<Command>& commands, const Command* command) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  if (command == nullptr) throw InputError(unknown_name("command", extras[0], names_in(commands)));
  if (!extras[0].starts_with('-')) {
    throw InputError(fmt::format("unexpected argument {}; see {} --help", in_quotes(extras[0]), command->name));
  }
  const auto flags = transformed(options_in(command->groups), [](const Option& option) { return "--" + option.name; });
  throw InputError(unknown_name("flag", split(extras[0], "=")[0], flags));
}

/// A flag that both have would otherwise be lost, if it stands before the subcommand's name.
void refuse_early_flags(const Options& early, const Command& subcommand) {
  for (const Given& given : early) {
    if (find_option(subcommand.groups, given.name) != nullptr)
      throw InputError(given.place, fmt::format("belongs to {0}; write it after '{0}'", subcommand.name));
  }
}

void dispatch(const CLI::App& app, const std::vector<Command>& commands, const Command* command) {
  refuse_extras(app, commands, command);
  for (const Command& next : commands) {
    if (!app.got_subcommand(next.name)) continue;
    if (command != nullptr) refuse_early_flags(collect(app, *command), next);
    return dispatch(*app.get_subcommand(next.name), next.subcommands, &next);
  }
  if (command == nullptr) throw InputError("give a command: " + join(names_in(commands), ", ") + "; --help says more");
  command->run(collect(app, *command));
}

int fail_with(int status, const std::string& message) {
  output::print_error(message);
  return status;
}

}  // namespace

int run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
  try {
    CLI::App app("Simulates and plans diffusion models on GPU clusters.", "bubblesim");
    app.set_version_flag("--version", "bubblesim " BUBBLESIM_VERSION);
    app.allow_extras()->require_subcommand(0, 1);
    app.get_formatter()->column_width(36);
    for (const Command& command : commands) declare(app, command);
    app.footer("Example:\n  " + commands.front().examples.front());
    try {
      app.parse(argc, argv);
      dispatch(app, commands, nullptr);
    } catch (const CLI::Success& request) {
      app.exit(request);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return fail_with(1, "cannot write to standard output");
    return 0;
  } catch (const CLI::ParseError& error) {
    return fail_with(2, std::string(error.what()) + "; see --help");
  } catch (const InputError& error) {
    return fail_with(2, error.what());
  } catch (const Interrupted& error) {
    constexpr int as_shells_report_sigint = 130;
    return fail_with(as_shells_report_sigint, error.what());
  } catch (const std::bad_alloc&) {
    return fail_with(1, "this machine ran out of memory");
  } catch (const std::logic_error& error) {
    return fail_with(1, std::string("internal error, please report it: ") + error.what());
  } catch (const std::exception& error) {
    return fail_with(1, error.what());
  }
}

}  // namespace bubblesim::frame
