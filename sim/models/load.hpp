#pragma once

#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// Builds or reads the workload, as one GPU's share of a tensor-parallel group.
/// Returns why not only if the model cannot be split that many ways; anything else that is wrong throws InputError.
Outcome<Workload> load_workload(const WorkloadRequest& request);

/// The same from the text of a Hugging Face config. `request.source` only names the file and the workload.
Outcome<Workload> build_workload(const std::string& config_text, const WorkloadRequest& request);

/// Whether `load_workload` would read `source` as a trace. A pipe can be read only once, and so counts as one.
bool names_a_trace(const std::string& source);

/// Those of the workload's assumptions that are also worth a warning: the keys of its config that were ignored.
std::vector<std::string> workload_warnings(const Workload& workload);

struct WorkloadPreset {
  std::string name;
  std::string description;
};

/// The built-in models, then the built-in traces.
std::vector<WorkloadPreset> workload_presets();

}  // namespace bubblesim
