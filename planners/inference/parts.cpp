#include "planners/inference/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planners/inference/inner_outer.hpp"
#include "planners/model/layer_sums.hpp"
#include "planners/partition/chain.hpp"
#include "sim/core/text.hpp"
#include "sim/cost/layer_time.hpp"

namespace bubblesim::inference::planning {
namespace {

/// Per layer, the seconds for which a part that ends there waits for its broadcast.
std::vector<double> sending_seconds(const InferenceJob& job, const CutRequest& request) {
  double rate = HUGE_VAL;
  for (int gpu = 1; gpu < request.gpus; ++gpu) rate = std::min(rate, job.engine.route(gpu - 1, gpu).rate);
  const double copies = request.broadcast ? request.samples * (request.gpus - 1) : 0;
  std::vector<double> seconds =
      model::crossing_bytes(job.workload, {EdgeKind::skip, EdgeKind::residual, EdgeKind::conditioning});
  for (double& each : seconds) each *= copies / rate;
  return seconds;
}

/// The partitioner needs a part to cost more the later it ends. So this leaves out each cut for which a later one is
/// cheaper: that one would also leave less to the other parts.
std::vector<int> useful_cut_points(const std::vector<double>& sums, const std::vector<double>& sending) {
  const int layers = static_cast<int>(sending.size());
  std::vector<int> points{layers};
  double cheapest = HUGE_VAL;
  for (int cut = layers - 1; cut > 0; --cut) {
    if (sums[cut] + sending[cut - 1] > cheapest) continue;
    cheapest = sums[cut] + sending[cut - 1];
    points.push_back(cut);
  }
  points.push_back(0);
  std::ranges::reverse(points);
  return points;
}

/// By type of GPU, the running sums of the layers' forward times.
std::vector<std::vector<double>> forward_sums(const InferenceJob& job, double samples) {
  std::vector<std::vector<double>> sums;
  for (const GpuProfile& type : job.engine.platform().types) {
    std::vector<double> seconds(job.workload.layers.size());
    for (int layer = 0; layer < job.workload.layer_count(); ++layer) {
      seconds[layer] = layer_time(job.workload, layer, type, samples).forward;
    }
    sums.push_back(partition::running_sums(seconds));
  }
  return sums;
}

Outcome<partition::Cuts> choose_part_cuts(const InferenceJob& job, const CutRequest& request) {
  const Platform& platform = job.engine.platform();
  const std::vector<std::vector<double>> sums = forward_sums(job, request.samples);
  const partition::RangeCost computing = [&](int gpu, int first, int end) {
    double slowest = 0;
    for (int each = gpu * request.width; each < (gpu + 1) * request.width; ++each) {
      const std::vector<double>& of_type = sums[platform.gpus[each].type];
      slowest = std::max(slowest, of_type[end] - of_type[first]);
    }
    return slowest;
  };
  if (request.split == Split::inner_outer) return inner_outer_cuts(job.workload, request.gpus, computing);
  const std::vector<double> sending = sending_seconds(job, request);
  const partition::RangeCost with_sending = [&](int part, int first, int end) {
    return computing(part, first, end) + sending[end - 1];
  };
  const Outcome<partition::Cuts> cuts =
      partition::balanced_cuts(useful_cut_points(sums[platform.gpus[0].type], sending), request.gpus, with_sending);
  // On links so slow that too few points are left, only the compute is balanced.
  return cuts ? cuts : partition::balanced_cuts(partition::cut_points(job.workload, false), request.gpus, computing);
}

}  // namespace

Outcome<std::vector<ModelPart>> cut_model(const InferenceJob& job, const CutRequest& request) {
  const int layers = job.workload.layer_count();
  const bool wraps = request.split == Split::inner_outer && request.gpus > 1;
  const int count = request.gpus + (wraps ? 1 : 0);
  if (count > layers) {
    return Infeasible{fmt::format("{} cannot be cut into {} parts; use fewer GPUs", counted(layers, "layer"), count)};
  }
  Outcome<partition::Cuts> cuts =
      job.settings.cuts.empty() && count > 1 ? choose_part_cuts(job, request) : job.settings.cuts;
  if (!cuts) return cuts.why();
  if (std::ssize(*cuts) != count - 1) {
    return Infeasible{
        fmt::format("on these GPUs it takes {}, and --cuts gives {}", counted(count - 1, "cut"), cuts->size())};
  }
  if (const auto refusal = wraps ? refuse_cuts_inside_modules(job.workload, *cuts) : std::nullopt) return *refusal;
  std::vector<int> gpus = partition::looped_placement(request.gpus, 1);
  if (wraps) gpus.insert(gpus.begin(), request.gpus - 1);
  std::vector<ModelPart> parts;
  for (const Stage& stage : partition::stages_from(*cuts, gpus, layers))
    parts.push_back({{stage.first_layer, stage.last_layer}, stage.device * request.width});
  return parts;
}

Payload payload_of(const std::vector<ModelPart>& parts) {
  return parts.size() > 1 && parts.front().gpu == parts.back().gpu ? Payload::module_outputs : Payload::crossing;
}

}  // namespace bubblesim::inference::planning
