#pragma once

#include "cli/frame/options.hpp"
#include "planners/settings.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// `--pp`, `--dp`, `--tp` and the three options of the batch.
OptionGroup degree_options();

/// `strategy_settings`, with the degrees and the batch resolved. Without `--pp`, a pipeline takes the GPUs that `--dp`
/// leaves, or else up to four; if `pipelined` is false it takes one.
/// Throws InputError if the options contradict each other or the platform.
Settings training_settings(const Options& options, const Platform& platform, bool pipelined);

/// Throws InputError if `--cuts` names a layer that the workload lacks, or does not divide among pp GPUs.
void check_cuts(const Settings& settings, const Workload& workload, const Options& options);

}  // namespace bubblesim
