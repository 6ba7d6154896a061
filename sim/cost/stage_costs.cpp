#include "sim/cost/stage_costs.hpp"

#include <algorithm>
#include <cmath>

namespace bubblesim::cost {
namespace {

void add_stage(const Plan& plan, const Workload& workload, const Stage& stage, PlanCosts& costs) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  std::vector<Bucket>& buckets = costs.buckets;
  const int first_bucket = static_cast<int>(buckets.size());
  bool full = true;
  for (int l = stage.last_layer; l >= stage.first_layer; --l) {
    const HeldParameters held = held_parameters(workload, plan, l);
    costs.devices[stage.device].parameters += held;
    if (costs.mesh.data_ranks() == 1) continue;
    Bucket& bucket = full ? buckets.emplace_back(Bucket{.last_layer = l}) : buckets.back();
    bucket.first_layer = l;
    bucket.reduced_bytes += held.trained * bytes.gradient;
    if (costs.sharding.groups > 1) bucket.across_bytes = bucket.reduced_bytes / costs.sharding.group;
    if (costs.sharding.gathers_for_passes()) bucket.gathered_bytes += gathered_bytes(workload, held);
    full = std::max(bucket.gathered_bytes, bucket.reduced_bytes) >= plan.bucket_bytes;
  }
  costs.stages.push_back({stage.first_layer, stage.last_layer, first_bucket, static_cast<int>(buckets.size())});
}

/// Counts the swapped blocks on the host, and room for the largest on the GPU.
void add_swapping(const Plan& plan, DeviceCosts& device) {
  std::vector<double> sizes;
  for (const SwappedBlock& block : device.swapped) {
    sizes.push_back(block.bytes);
    device.host_bytes += block.bytes;
    if (!plan.step_in_backward) device.streamed_bytes += block.trained_bytes;
  }
  std::ranges::sort(sizes, std::greater());
  for (std::size_t i = swap_buffers; i < sizes.size(); ++i) device.resident.weights -= sizes[i];
}

void add_step(const Plan& plan, const Workload& workload, int steppers, DeviceCosts& device) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  device.stepped_parameters = device.parameters.trained / steppers;
  double at_once = device.stepped_parameters;
  if (plan.step_in_backward) {
    at_once = trained_parameters(*std::ranges::max_element(workload.layers, {}, trained_parameters));
    device.resident.gradients = at_once * (bytes.gradient + bytes.stepping);
    return;
  }
  if (plan.offload.optimizer) {
    device.host_bytes += device.stepped_parameters * bytes.optimizer;
    device.streamed_bytes += device.stepped_parameters * bytes.optimizer;
  }
  if (const int chunks = step_chunks(device.streamed_bytes); chunks > 0) {
    at_once /= chunks;
    device.stepping_bytes = device.streamed_bytes / chunks * std::min(chunks, step_buffers);
  }
  device.stepping_bytes += at_once * bytes.stepping;
}

void add_message(const Workload& workload, const Send& send, std::vector<StageCosts>& stages) {
  for (const int end : {send.stage, send.first_user}) {
    Handled& handled = send.backward ? stages[end].handled_backward : stages[end].handled_forward;
    handled.tensors += send.tensors;
    handled.bytes += send.bytes.total();
  }
  if (!workload.scatter_gather) return;
  StageCosts& user = stages[send.first_user];
  (send.backward ? user.scattered_backward : user.scattered_forward) += send.bytes.total() * message_parts(workload);
}

}  // namespace

int step_chunks(double streamed_bytes) {
  constexpr double chunk_bytes = 64 << 20;
  constexpr double most_chunks = 128;
  return static_cast<int>(std::min(std::ceil(streamed_bytes / chunk_bytes), most_chunks));
}

PlanCosts plan_costs(const Plan& plan, const Workload& workload, const plan::Mesh& mesh) {
  PlanCosts costs{.mesh = mesh,
                  .sharding = sharding_rules(plan),
                  .activations = stage_activations(workload, plan),
                  .devices = std::vector<DeviceCosts>(mesh.pp),
                  .routing = route_tensors(workload, plan)};
  for (const Stage& stage : plan.stages) add_stage(plan, workload, stage, costs);

  const ParameterBytes& bytes = workload.parameter_bytes;
  const int steppers = costs.sharding.optimizer_shards;
  for (int index = 0; index < mesh.pp; ++index) {
    DeviceCosts& device = costs.devices[index];
    device.resident = static_bytes(workload, device.parameters, costs.sharding, plan);
    device.swapped = swapped_blocks(workload, plan, index);
    add_swapping(plan, device);
    add_step(plan, workload, steppers, device);
    if (costs.sharding.gathering == Gathering::after_step)
      device.gathered_after_step = device.parameters.trained * bytes.weight;
  }
  for (int l = 0; l < workload.layer_count(); ++l) {
    const Layer& layer = workload.layers[l];
    if (layer.tied_to < 0 || held_parameters(workload, plan, l).trained == trained_parameters(layer)) continue;
    costs.ties.push_back(
        {plan.device_of(layer.tied_to), plan.device_of(l), layer.tied_parameters * bytes.gradient * (1.0 / steppers)});
  }
  for (int l = 0; plan.offload.activations && l < workload.layer_count(); ++l)
    costs.offloaded.push_back(offloaded_bytes(workload, plan, l));
  for (const Send& send : costs.routing.sends) add_message(workload, send, costs.stages);
  return costs;
}

}  // namespace bubblesim::cost
