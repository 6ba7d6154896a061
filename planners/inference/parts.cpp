#include "planners/inference/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planners/partition/chain.hpp"
#include "sim/core/text.hpp"
#include "sim/cost/layer_time.hpp"

namespace bubblesim {
namespace {

/// Per layer, the bytes of one sample that cross a cut after it.
std::vector<double> crossing_bytes(const Workload& workload) {
  std::vector<double> change(workload.layers.size());
  for (const Edge& edge : workload.edges) {
    if (edge.to.empty()) continue;
    change[edge.from] += edge.bytes;
    change[edge.to.back()] -= edge.bytes;
  }
  std::vector<double> bytes;
  double open = 0;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    open += change[layer];
    bytes.push_back(open + workload.layers[layer].output_bytes);
  }
  return bytes;
}

/// Per layer, the seconds for which a part that ends there waits for its broadcast.
std::vector<double> sending_seconds(const InferenceJob& job, const CutRequest& request) {
  double rate = HUGE_VAL;
  for (int gpu = 1; gpu < request.parts; ++gpu) rate = std::min(rate, job.engine.route(gpu - 1, gpu).rate);
  const double copies = request.broadcast ? request.samples * (request.parts - 1) : 0;
  std::vector<double> seconds = crossing_bytes(job.workload);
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

Cuts balanced_part_cuts(const InferenceJob& job, const CutRequest& request) {
  const Platform& platform = job.engine.platform();
  std::vector<std::vector<double>> sums;  // By type of GPU.
  for (const GpuProfile& type : platform.types) {
    std::vector<double> seconds(job.workload.layers.size());
    for (int layer = 0; layer < job.workload.layer_count(); ++layer) {
      seconds[layer] = layer_time(job.workload, layer, type, request.samples).forward;
    }
    sums.push_back(running_sums(seconds));
  }
  const StageCost computing = [&](int part, int first, int end) {
    const std::vector<double>& of_type = sums[platform.gpus[part].type];
    return of_type[end] - of_type[first];
  };
  const std::vector<double> sending = sending_seconds(job, request);
  const StageCost with_sending = [&](int part, int first, int end) {
    return computing(part, first, end) + sending[end - 1];
  };
  const Outcome<Cuts> cuts =
      balanced_cuts(useful_cut_points(sums[platform.gpus[0].type], sending), request.parts, with_sending);
  // On links so slow that too few points are left, only the compute is balanced.
  return cuts ? *cuts : *balanced_cuts(cut_points(job.workload, false), request.parts, computing);
}

}  // namespace

Outcome<std::vector<LayerRange>> cut_model(const InferenceJob& job, const CutRequest& request) {
  const int layers = job.workload.layer_count();
  if (request.parts > layers) {
    return Infeasible{
        fmt::format("{} cannot be cut into {} parts; use fewer GPUs", counted(layers, "layer"), request.parts)};
  }
  std::vector<int> cuts = job.settings.cuts;
  if (cuts.empty() && request.parts > 1) cuts = balanced_part_cuts(job, request);
  if (static_cast<int>(cuts.size()) != request.parts - 1) {
    return Infeasible{
        fmt::format("on these GPUs it takes {}, and --cuts gives {}", counted(request.parts - 1, "cut"), cuts.size())};
  }
  cuts.push_back(layers);
  std::vector<LayerRange> parts;
  parts.reserve(cuts.size());
  for (const int end : cuts) parts.push_back({parts.empty() ? 0 : parts.back().last + 1, end - 1});
  return parts;
}

}  // namespace bubblesim
