#include "sim/cost/stage_costs.hpp"

#include <algorithm>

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
    if (costs.mesh.dp == 1) continue;
    Bucket& bucket = full ? buckets.emplace_back(Bucket{.last_layer = l}) : buckets.back();
    bucket.first_layer = l;
    bucket.reduced_bytes += held.trained * bytes.gradient;
    if (costs.sharding.groups > 1) bucket.across_bytes = bucket.reduced_bytes / costs.sharding.group;
    if (costs.sharding.gathers_for_passes()) bucket.gathered_bytes += held.all * bytes.weight;
    full = std::max(bucket.gathered_bytes, bucket.reduced_bytes) >= plan.bucket_bytes;
  }
  costs.stages.push_back({stage.first_layer, stage.last_layer, first_bucket, static_cast<int>(buckets.size())});
}

}  // namespace

PlanCosts plan_costs(const Plan& plan, const Workload& workload, const plan::Mesh& mesh) {
  PlanCosts costs{.mesh = mesh,
                  .sharding = sharding_rules(plan),
                  .activations = stage_activations(workload, plan),
                  .devices = std::vector<DeviceCosts>(mesh.pp),
                  .routing = route_tensors(workload, plan)};
  for (const Stage& stage : plan.stages) add_stage(plan, workload, stage, costs);

  const ParameterBytes& bytes = workload.parameter_bytes;
  const int steppers = costs.sharding.optimizer_shards;
  for (DeviceCosts& device : costs.devices) {
    device.resident = static_bytes(workload, device.parameters, costs.sharding);
    device.stepped_parameters = device.parameters.trained / steppers;
    if (costs.sharding.gathering == Gathering::after_step)
      device.gathered_after_step = device.parameters.trained * bytes.weight;
  }
  for (int l = 0; l < workload.layer_count(); ++l) {
    const Layer& layer = workload.layers[l];
    if (layer.tied_to < 0 || held_parameters(workload, plan, l).trained == own_parameters(layer).trained) continue;
    costs.ties.push_back(
        {plan.device_of(layer.tied_to), plan.device_of(l), layer.tied_parameters * bytes.gradient * (1.0 / steppers)});
  }
  if (!workload.scatter_gather) return costs;
  for (const Send& send : costs.routing.sends) {
    StageCosts& user = costs.stages[send.first_user];
    (send.backward ? user.scattered_backward : user.scattered_forward) += send.bytes.total() * message_parts(workload);
  }
  return costs;
}

}  // namespace bubblesim::cost
