#pragma once

#include "cli/frame/options.hpp"
#include "sim/models/request.hpp"

namespace bubblesim {

/// `--workload`, and the options that size the model and say how it is trained. `--tp` is not among them.
OptionGroup workload_options();

/// Throws InputError if `--workload` is missing or a value is bad.
WorkloadRequest workload_request(const Options& options, int tensor_parallel = 1);

}  // namespace bubblesim
