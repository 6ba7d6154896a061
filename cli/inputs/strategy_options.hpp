#pragma once

#include "cli/frame/options.hpp"
#include "planners/settings.hpp"
#include "sim/core/json.hpp"

namespace bubblesim {

/// Everything in Settings but the degrees and the batch.
OptionGroup strategy_options();

/// Settings from those options, with the degrees and the batch left at their defaults.
Settings strategy_settings(const Options& options);

/// Those settings as a result's `settings` shows them. A choice that no strategy has made yet is null.
Json strategy_settings_json(const Settings& settings);

}  // namespace bubblesim
