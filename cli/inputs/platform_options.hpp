#pragma once

#include "cli/frame/options.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// As `parse_rate`, `parse_seconds` and `parse_bytes`, but they warn of a bare number whose size suggests that its
/// unit was forgotten.
double parse_link_rate(std::string_view text, const Place& place);
double parse_link_latency(std::string_view text, const Place& place);
double parse_gpu_memory(std::string_view text, const Place& place);

/// `--platform`, `--link` and `--stack`.
OptionGroup platform_options();
Option link_option();

/// The platform that `--platform` names, with the what-ifs of `--link` and the constants of `--stack`.
Platform platform_from(const Options& options);

}  // namespace bubblesim
