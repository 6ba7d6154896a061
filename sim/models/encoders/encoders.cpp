#include "sim/models/encoders/encoders.hpp"

namespace bubblesim::models {

void add_encoders(Config& /*config*/, const WorkloadRequest& request, Workload& /*denoiser*/) {
  if (request.encoders == EncoderUse::none) return;
  throw InputError(request.place_of("encoders"), "this model's encoders are not known; drop the option");
}

}  // namespace bubblesim::models
