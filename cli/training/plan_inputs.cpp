#include "cli/training/plan_inputs.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/frame/output.hpp"
#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/workload_options.hpp"

namespace bubblesim {
namespace {

namespace fs = std::filesystem;

/// A bare word is a preset's name, even if a folder has it too.
bool names_a_file(const std::string& value, const fs::path& folder) {
  std::error_code ignored;
  return value.find('/') != std::string::npos ? fs::exists(folder / value, ignored)
                                              : fs::is_regular_file(folder / value, ignored);
}

bool same_source(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return a == b || fs::equivalent(a, b, ignored);
}

void adopt_option(Options& options, const Option& option, const std::vector<std::string>& stored,
                  const std::string& file) {
  const std::vector<Options::Value> given = options.all(option.name);
  if (!given.empty() && !option.repeats) return;
  options.erase(option.name);
  for (const std::string& value : stored) options.add(option.name, value, {.file = file, .key = option.name});
  for (const Options::Value& value : given) options.add(option.name, value.text, value.place);
}

}  // namespace

PlanInputs inputs_to_store(const Detail& detail, const std::string& file) {
  PlanInputs inputs = detail.inputs;
  for (const char* name : {"workload", "platform"}) {
    std::string& value = inputs.at(name).back();
    std::error_code ignored;
    if (!fs::exists(value, ignored) || fs::path(value).is_absolute()) continue;
    if (!names_a_file(value, {}) && !fs::exists(fs::path(value) / "config.json", ignored)) continue;
    const std::string relative = fs::proximate(value, fs::absolute(file).parent_path(), ignored);
    value = relative.find('/') == std::string::npos ? "./" + relative : relative;
  }
  const Reserve& reserve = detail.reserve;
  if (reserve.bytes > 0) {
    inputs["reserve"] = {fmt::format("{:.0f} B", reserve.bytes)};
  } else if (reserve.fraction != Reserve{}.fraction) {
    inputs["reserve"] = {fmt::format("{:.12g}%", 100 * reserve.fraction)};
  }
  return inputs;
}

void adopt_inputs(Options& options, PlanInputs stored, const std::string& file) {
  // The first option of a group names the source that the others modify.
  const std::vector<OptionGroup> groups{workload_options(), platform_options(), {.options = {{"reserve"}}}};
  const std::vector<Option> known = options_in(groups);
  for (const auto& input : stored) row_named(known, input.first, "key", {.file = file, .key = "inputs"});

  const fs::path folder = fs::path(file).parent_path();
  for (const OptionGroup& group : groups) {
    const std::string& source = group.options.front().name;
    bool replaced = false;
    if (const auto found = stored.find(source); found != stored.end()) {
      std::string& value = found->second.back();
      if (!folder.empty() && names_a_file(value, folder)) value = folder / value;
      replaced = !same_source(options.text(source).value_or(value), value);
    }
    for (const Option& option : group.options) {
      const auto found = stored.find(option.name);
      if (found == stored.end()) continue;
      if (!replaced) {
        adopt_option(options, option, found->second, file);
      } else if (!options.has(option.name)) {
        warn(fmt::format("{} was made with --{} {}, which is left out for another {}", file, option.name,
                         join(found->second, " "), source));
      }
    }
  }
}

}  // namespace bubblesim
