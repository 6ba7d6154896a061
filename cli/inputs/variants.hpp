#pragma once

#include <string>
#include <vector>

#include "cli/frame/options.hpp"

namespace bubblesim {

/// A strategy with the options that it runs under.
struct Variant {
  std::string strategy;
  std::string label;  ///< As written: "1f1b:skips=direct".
  Options options;
};

/// Whether an option was given after a strategy's colon, and so for that strategy alone.
inline bool is_override(const Place& place) { return place.key.find(':') != std::string::npos; }

/// `--strategy` and `--strategies`, with `known` in their help.
OptionGroup variant_options(const std::vector<std::string>& known);

/// The strategies that those two options name, or else those of the list `fallback`. Each is one of `known`, and its
/// `:option=value` overrides, which may be any of `overridable`, are applied to a copy of `options`.
std::vector<Variant> parse_variants(const Options& options, const std::string& fallback,
                                    const std::vector<std::string>& known, const std::vector<OptionGroup>& overridable);

}  // namespace bubblesim
