#include "planners/inference/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

std::vector<int> balanced_part_cuts(const InferenceJob& job, const CutRequest& request) {
  const int layers = job.workload.layer_count();
  double rate = HUGE_VAL;
  for (int gpu = 1; gpu < request.parts; ++gpu) rate = std::min(rate, job.engine.route(gpu - 1, gpu).rate);
  const double seconds_per_byte = request.samples * (request.broadcast ? request.parts - 1 : 1) / rate;
  const std::vector<double> bytes = crossing_bytes(job.workload);
  std::vector<double> before{0};
  for (int layer = 0; layer < layers; ++layer) {
    before.push_back(before.back() +
                     layer_time(job.workload, layer, job.engine.platform().profile(0), request.samples).forward);
  }
  std::vector<std::vector<double>> best(request.parts + 1, std::vector(layers + 1, HUGE_VAL));
  std::vector<std::vector<int>> start(request.parts + 1, std::vector(layers + 1, 0));
  best[0][0] = 0;
  for (int part = 1; part <= request.parts; ++part) {
    for (int end = part; end <= layers; ++end) {
      for (int first = part - 1; first < end; ++first) {
        const double compute = before[end] - before[first];
        const double send = bytes[end - 1] * seconds_per_byte;
        const double cost =
            std::max(best[part - 1][first], request.broadcast ? compute + send : std::max(compute, send));
        if (cost < best[part][end]) {
          best[part][end] = cost;
          start[part][end] = first;
        }
      }
    }
  }
  std::vector<int> cuts(request.parts - 1);
  for (int part = request.parts, end = layers; part > 1; --part) end = cuts[part - 2] = start[part][end];
  return cuts;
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
