#pragma once

#include "cli/frame/options.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// As `parse_rate`, but warns of a bare number so small that its unit was probably forgotten.
double parse_link_rate(std::string_view text, const Place& place);

/// `--platform`, `--link` and `--stack`.
OptionGroup platform_options();
Option link_option();

/// The platform that `--platform` names, with the what-ifs of `--link` and the constants of `--stack`.
Platform platform_from(const Options& options);

}  // namespace bubblesim
