#pragma once

#include <vector>

#include "cli/frame/options.hpp"
#include "planners/inference/settings.hpp"
#include "sim/core/json.hpp"
#include "sim/metrics/metrics.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// Every option of an inference question: the workload, the platform, the strategies and their settings.
std::vector<OptionGroup> inference_option_groups();

struct InferenceRequest {
  InferenceSettings settings;
  Reserve reserve;
};

/// Reads the discrepancy curve too. Throws InputError for options that contradict each other, the workload or the
/// platform.
InferenceRequest inference_request(const Options& options, const Workload& workload, const Platform& platform);

/// As a result's `settings` shows them, under the names of their flags. What is not set is null.
Json inference_settings_json(const InferenceSettings& settings);

}  // namespace bubblesim
