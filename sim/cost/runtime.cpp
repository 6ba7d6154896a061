#include "sim/cost/runtime.hpp"

namespace bubblesim::cost {

std::optional<RuntimeCosts> runtime_costs(const Workload& workload, const GpuProfile& gpu) {
  const SoftwareConstants& software = gpu.software;
  if (workload.runtime || (has_measured_times(workload) && !software.runtime_asked_for)) return workload.runtime;
  return RuntimeCosts{.action_seconds = software.action_launches * gpu.launch_seconds,
                      .message_seconds = software.message_launches * gpu.launch_seconds,
                      .streams = Streams::per_pair};
}

bool shares_streams(Transfers transfers, const Workload& workload, const Platform& platform) {
  const std::optional<RuntimeCosts> runtime = runtime_costs(workload, platform.profile(0));
  return transfers != Transfers::rendezvous && runtime && runtime->streams == Streams::per_pair;
}

LayerTime runtime_time(const RuntimeCosts& runtime, const Handled& forward, const Handled& backward) {
  const auto seconds = [&](const Handled& handled) {
    return runtime.action_seconds + handled.tensors * runtime.message_seconds +
           (runtime.copy_rate > 0 ? handled.bytes / runtime.copy_rate : 0);
  };
  return {.forward = seconds(forward), .input_grad = seconds(backward), .deferring = seconds({})};
}

}  // namespace bubblesim::cost
