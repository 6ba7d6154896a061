#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/platform/constants.hpp"

namespace bubblesim::platform {

/// The entry of a stack for any GPU type that has none of its own.
inline const std::string other_gpus = "other";

/// The constants of one kind of software, by GPU type (docs/costs.md). The fitted constants of kernels and of
/// collectives are kept in the same form.
struct Stack {
  std::string name;  ///< Of a built-in one; empty for a user's file.
  std::string description;
  std::string base;           ///< A built-in stack that applies first; may be empty.
  bool bare_kernels = false;  ///< Its constants are of single kernels or collectives, to which software still adds.
  std::optional<Yaml> flags;  ///< Unchecked.
  std::map<std::string, bool> picks_flash2;  ///< By GPU type.
  /// To how many it was fitted, by GPU type and then by kind of job.
  std::map<std::string, std::map<std::string, int>> runs;
  std::map<std::string, double> misfit;  ///< By GPU type, as in Evidence.
  std::map<std::string, ConstantValues> gpus;
  Place place;  ///< Of `gpus`.

  /// That of the first of `types` that has one, or else of `other_gpus`. Null if there is neither.
  const ConstantValues* entry_for(const std::vector<std::string>& types) const;
};

Stack parse_stack(const std::string& text, const std::string& file);
std::string stack_text(const Stack& stack);

bool is_built_in_stack(const std::string& name);
/// A built-in stack, or the file at that path.
Stack load_stack(const std::string& name_or_path, const Place& place = {});
std::vector<std::string> stack_names();

/// From now on, a file NAME.yaml in `folder` stands for the built-in stack NAME, also where a GPU profile names it.
void replace_stacks(const std::string& folder);

/// Replaces those constants of `profile` that the stack gives for its GPU. Throws InputError if it has no entry for it.
void apply_stack(const Stack& stack, GpuProfile& profile);
void apply_stack(const std::string& name_or_path, const Place& place, GpuProfile& profile);

/// The stack's `flags`, unchecked. Nothing if it has none, or if there is no such stack, which `apply_stack` reports.
std::optional<Yaml> stack_flags(const std::string& name_or_path);

}  // namespace bubblesim::platform
