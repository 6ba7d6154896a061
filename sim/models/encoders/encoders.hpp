#pragma once

#include "sim/models/config.hpp"
#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// Gives `denoiser`, which was built from `config`, the encoders that the request asks for, or else the assumption that
/// they are left out. Throws InputError if it is not known which encoders go with the model.
void add_encoders(Config& config, const WorkloadRequest& request, Workload& denoiser);

/// Leaves the encoder only its weights.
void hold_only(Encoder& encoder);

}  // namespace bubblesim::models
