#include "study/launch/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "study/launch/launchers.hpp"

namespace bubblesim::launch {
namespace {

void add_cluster_steps(const Result& result, Launch& launch) {
  const PlatformRequest& platform = result.request.platform;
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
    if (std::optional<Launch> launch = launcher(setup)) add_cluster_steps(result, all.emplace_back(std::move(*launch)));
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
