#pragma once

#include "cli/frame/options.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// `--platform` and `--link`.
OptionGroup platform_options();
Option link_option();

/// The platform that `--platform` names, with the what-ifs of `--link`.
Platform platform_from(const Options& options);

}  // namespace bubblesim
