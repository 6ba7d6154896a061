#include "study/launch/launch.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "study/launch/launchers.hpp"

namespace bubblesim::launch {
namespace {

void add_common_notes(const Setup& setup, Launch& launch) {
  const PlatformRequest& platform = setup.result.request.platform;
  if (!setup.equal_nodes)
    launch.steps.push_back(
        fmt::format("Use {} of the nodes' GPUs, in their order.", fmt::join(setup.gpus_by_node, ", ")));
  if (const auto& plan = setup.result.detail->inference_plan;
      plan && plan->guidance && setup.workload.guidance_distilled)
    launch.gaps.emplace_back(
        "The plan runs both passes of guidance, and this model's pipeline runs one; use --guidance off.");
  if (!platform.leave_out.empty()) {
    launch.steps.push_back(fmt::format("Start nothing on what was left out ({}); CUDA_VISIBLE_DEVICES hides a GPU.",
                                       printable(join(platform.leave_out, ", "))));
  }
  if (platform.stack) {
    launch.steps.push_back(
        fmt::format("Use the kernels of the stack {}, which the times assume.", in_quotes(*platform.stack)));
  }
}

}  // namespace

std::vector<Launch> launches(const Result& result, const std::string& folder) {
  const Setup setup(result, folder);
  std::vector<Launch> all;
  for (const auto launcher : result.is_inference ? std::vector{diffusers_launch, xdit_launch}
                                                 : std::vector{accelerate_launch, deepspeed_launch, pipeline_launch}) {
    if (std::optional<Launch> launch = launcher(setup)) add_common_notes(setup, all.emplace_back(std::move(*launch)));
  }
  std::ranges::stable_sort(all, {}, [](const Launch& launch) { return !launch.gaps.empty(); });
  return all;
}

std::vector<std::string> runs_in(const Result& result) {
  std::vector<std::string> names;
  for (const Launch& launch : launches(result, "")) {
    if (launch.gaps.empty()) names.push_back(launch.software);
  }
  return names;
}

}  // namespace bubblesim::launch
