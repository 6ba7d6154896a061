#pragma once

#include "study/request/request.hpp"
#include "study/validate/run_table.hpp"

/// The request that a row of each layout stands for (docs/validation.md). None reads a measured column. Each throws
/// InputError for a row that it cannot express.
namespace bubblesim::validate {

/// From the `arguments` cell. Its `workload.inference` says which command it is for.
Request command_request(const RunRow& row);

Request transformer_training_request(const RunRow& row);
Request diffusion_training_request(const RunRow& row);
Request image_request(const RunRow& row);
/// Of one step on one GPU.
Request step_request(const RunRow& row);

// These describe only the hardware.
Request collective_request(const RunRow& row);
Request kernel_request(const RunRow& row);

/// Whether a GPU starts its next iteration without waiting for the others.
bool runs_without_barrier(const RunRow& row);

/// The options of the command that the request is for.
const std::vector<OptionGroup>& groups_for(const Request& request);

}  // namespace bubblesim::validate
