#pragma once

#include <vector>

#include "cli/frame/options.hpp"
#include "cli/results/result.hpp"

namespace bubblesim {

/// `--json`, `--trace` and `--report`.
OptionGroup output_options();

/// Throws InputError if an output file would replace an input or another output.
void check_output_paths(const Options& options);

/// Writes the trace and the report that the options ask for.
void write_outputs(const std::vector<Result>& results, const Options& options);

}  // namespace bubblesim
