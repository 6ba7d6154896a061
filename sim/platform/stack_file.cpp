#include "sim/platform/stack_file.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/names.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::platform {
namespace {

constexpr std::string_view stack_folder = "platforms/stacks";
constexpr Named<bool> attention_kernels[] = {{"flash2", true}, {"fastest", false}};
constexpr int most_fitted_runs = 1'000'000;
constexpr double most_misfit = 100;

std::string& replacing_folder() {
  static std::string folder;
  return folder;
}

Stack built_in_stack(const std::string& name) {
  const std::filesystem::path file = std::filesystem::path(replacing_folder()) / (name + ".yaml");
  std::error_code ignored;
  Stack stack = !replacing_folder().empty() && std::filesystem::exists(file, ignored)
                    ? parse_stack(read_text(file), file)
                    : parse_stack(std::string(preset_text(stack_folder, name, ".yaml").value()), name);
  stack.name = name;
  return stack;
}

template <class Value>
const Value* for_types(const std::map<std::string, Value>& by_type, std::vector<std::string> types) {
  types.push_back(other_gpus);
  for (const std::string& type : types) {
    if (const auto found = by_type.find(type); found != by_type.end()) return &found->second;
  }
  return nullptr;
}

/// A calibrated stack keeps the evidence of the one that it started from.
void take_evidence(const Stack& stack, GpuProfile& profile) {
  const std::string type = profile.measured_as.empty() ? "" : profile.measured_as.front();
  std::vector<std::string> kinds;
  if (stack.runs.contains(type)) kinds = transformed(stack.runs.at(type), [](const auto& of) { return of.first; });
  Evidence& evidence = profile.evidence;
  if (stack.name.empty() && !stack.runs.empty()) {
    evidence.timed_kinds = kinds;
    evidence.misfit = stack.misfit.contains(type) ? stack.misfit.at(type) : 0;
  } else {
    evidence = {evidence.kernels, stack.name, kinds};
  }
}

void apply_own_entries(const Stack& stack, GpuProfile& profile) {
  if (const ConstantValues* entry = stack.entry_for(profile.measured_as))
    (stack.bare_kernels ? set_constants : impose_constants)(*entry, profile);
  if (const bool* flash2 = for_types(stack.picks_flash2, profile.measured_as)) profile.software.picks_flash2 = *flash2;
  if (!stack.bare_kernels) take_evidence(stack, profile);
}

/// As YAML reads it back.
std::string scalar(const std::string& text) {
  const bool plain =
      !text.empty() && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
  return plain ? text : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Items, class Pair>
std::string map_line(const std::string& key, const Items& items, const Pair& pair) {
  std::vector<std::string> pairs;
  pairs.reserve(items.size());
  for (const auto& item : items) {
    const auto [name, value] = pair(item);
    pairs.push_back(scalar(name) + ": " + scalar(value));
  }
  return pairs.empty() ? "" : fmt::format("{}: {{{}}}\n", key, join(pairs, ", "));
}

}  // namespace

const ConstantValues* Stack::entry_for(const std::vector<std::string>& types) const { return for_types(gpus, types); }

Stack parse_stack(const std::string& text, const std::string& file) {
  const Yaml root = Yaml::parse(text, file);
  root.format(1);
  root.allow_keys(
      {"format", "description", "base", "bare_kernels", "flags", "attention_kernels", "runs", "misfit", "gpus"});
  Stack stack{.flags = root.find("flags"), .place = root.at("gpus").place()};
  if (const auto description = root.find("description")) stack.description = description->text();
  if (const auto bare = root.find("bare_kernels")) stack.bare_kernels = bare->as(parse_boolean);
  if (const auto base = root.find("base")) {
    if (!is_built_in_stack(base->text())) base->fail(unknown_name("software stack", base->text(), stack_names()));
    stack.base = lowercase(base->text());
  }
  const auto entries = [&](const char* key) { return root.find(key) ? root.at(key).entries() : std::vector<Yaml>(); };
  for (const Yaml& pick : entries("attention_kernels"))
    stack.picks_flash2[pick.place().key] = row_named(attention_kernels, pick.text(), "kernel", pick.place()).value;
  for (const Yaml& type : entries("runs")) {
    type.allow_keys({"training", "lora", "inference"});
    for (const Yaml& count : type.entries())
      stack.runs[type.place().key][count.place().key] = count.integer(1, most_fitted_runs);
  }
  for (const Yaml& misfit : entries("misfit")) stack.misfit[misfit.place().key] = number_within(misfit, 0, most_misfit);
  for (const Yaml& entry : entries("gpus")) {
    entry.allow_keys(names_in(constants()));
    stack.gpus[entry.place().key] = read_constants(entry);
  }
  return stack;
}

std::string stack_text(const Stack& stack) {
  std::string text = "# Written by bubblesim calibrate.\nformat: 1\n";
  if (!stack.description.empty()) text += "description: " + scalar(stack.description) + '\n';
  if (!stack.base.empty()) text += "base: " + stack.base + '\n';
  if (stack.bare_kernels) text += "bare_kernels: true\n";
  if (stack.flags) {
    text += map_line("flags", stack.flags->entries(),
                     [](const Yaml& flag) { return std::pair(flag.place().key, flag.text()); });
  }
  text += map_line("attention_kernels", stack.picks_flash2,
                   [](const auto& pick) { return std::pair(pick.first, name_of(attention_kernels, pick.second)); });
  if (!stack.runs.empty()) text += "runs:\n";
  for (const auto& [type, kinds] : stack.runs) {
    text += "  " + map_line(scalar(type), kinds,
                            [](const auto& of) { return std::pair(of.first, std::to_string(of.second)); });
  }
  text += map_line("misfit", stack.misfit,
                   [](const auto& of) { return std::pair(of.first, fmt::format("{:.3f}", of.second)); });
  text += "gpus:\n";
  for (const auto& [type, values] : stack.gpus) {
    text += fmt::format("  {}:{}\n", scalar(type), values.empty() ? " {}" : "");
    for (const auto& [constant, value] : values)
      text += fmt::format("    {}: {}\n", constant->name, constant->text(value));
  }
  return text;
}

bool is_built_in_stack(const std::string& name) {
  return preset_text(stack_folder, lowercase(name), ".yaml").has_value();
}

Stack load_stack(const std::string& name_or_path, const Place& place) {
  if (is_built_in_stack(name_or_path)) return built_in_stack(lowercase(name_or_path));
  if (name_or_path.find_first_of("/.") == std::string::npos) {
    throw InputError(place, unknown_name("software stack", name_or_path, stack_names()) + ", or a stack file's path");
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(name_or_path, ignored))
    return parse_stack(read_text(name_or_path), name_or_path);
  // A pipe can be read only once.
  static std::map<std::string, std::string> piped;
  if (!piped.contains(name_or_path)) piped.emplace(name_or_path, read_text(name_or_path));
  return parse_stack(piped.at(name_or_path), name_or_path);
}

std::vector<std::string> stack_names() { return preset_names(stack_folder, ".yaml"); }

void replace_stacks(const std::string& folder) { replacing_folder() = folder; }

void apply_stack(const Stack& stack, GpuProfile& profile) {
  if (!stack.base.empty()) {
    apply_own_entries(built_in_stack(stack.base), profile);
  } else if (stack.entry_for(profile.measured_as) == nullptr) {
    std::vector<std::string> types = profile.measured_as;
    types.push_back(other_gpus);
    throw InputError(stack.place, fmt::format("there are no constants for {}; add an entry named {}",
                                              in_quotes(profile.name), join(types, " or ")));
  }
  apply_own_entries(stack, profile);
}

void apply_stack(const std::string& name_or_path, const Place& place, GpuProfile& profile) {
  apply_stack(load_stack(name_or_path, place), profile);
}

std::optional<Yaml> stack_flags(const std::string& name_or_path) {
  std::error_code ignored;
  const bool exists = is_built_in_stack(name_or_path) || (name_or_path.find_first_of("/.") != std::string::npos &&
                                                          std::filesystem::exists(name_or_path, ignored));
  if (!exists) return std::nullopt;
  const Stack stack = load_stack(name_or_path);
  return stack.flags || stack.base.empty() ? stack.flags : built_in_stack(stack.base).flags;
}

}  // namespace bubblesim::platform
