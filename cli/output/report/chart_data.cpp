#include "cli/output/report/chart_data.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/output/report/lanes.hpp"
#include "sim/cost/layer_time.hpp"

namespace bubblesim::output {
namespace {

constexpr std::size_t most_lanes = 32;
constexpr std::size_t most_bars_per_page = 60'000;
constexpr std::size_t most_levels_per_page = 24'000;
constexpr std::size_t most_levels_per_curve = 1'000;
constexpr std::size_t most_links = 6;

/// In training one replica stands for all: the one whose last task ends last. GPUs that share an image all differ.
std::vector<int> distinct_workers(const Detail& detail) {
  const auto& [graph, timeline, metrics] = detail.simulation;
  int replica = 0;
  Nanoseconds latest = 0;
  for (TaskId id = 0; id < graph.task_count(); ++id) {
    if (graph.tasks[id].kind != TaskKind::compute || timeline.spans[id].end <= latest) continue;
    latest = timeline.spans[id].end;
    replica = graph.workers[graph.tasks[id].owner].replica;
  }
  std::vector<int> workers;
  for (int worker = 0; worker < std::ssize(graph.workers); ++worker) {
    if (!detail.plan || graph.workers[worker].replica == replica) workers.push_back(worker);
  }
  return workers;
}

/// Evenly spaced, with the first and the last.
std::vector<int> spaced_sample(const std::vector<int>& all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<int> sample(most);
  for (std::size_t i = 0; i < most; ++i) sample[i] = all[i * (all.size() - 1) / (most - 1)];
  return sample;
}

Json worker_json(const Detail& detail, int index) {
  const Worker& worker = detail.simulation.graph.workers[index];
  return {{"worker", index},
          {"host", detail.platform().gpus[worker.first_gpu].host},
          {"gpus", worker.gpus},
          {"device", worker.device},
          {"replica", worker.replica}};
}

Json bars_json(const std::vector<Bar>& bars) {
  Json rows = Json::array();
  for (const Bar& bar : bars) {
    rows.push_back({bar.start, bar.end - bar.start, static_cast<int>(bar.label.role), bar.label.stage,
                    bar.label.microbatch, bar.merged, std::llround(bar.bytes), bar.receiver});
  }
  return rows;
}

Json lanes_json(const Detail& detail, const std::vector<int>& workers, std::size_t most_bars) {
  Json lanes = Json::array();
  for (const Lane& lane : timeline_lanes(detail.simulation.graph, detail.simulation.timeline, workers, most_bars)) {
    Json& row = lanes.emplace_back(worker_json(detail, lane.worker));
    row["compute"] = bars_json(lane.compute);
    row["waiting"] = bars_json(lane.waiting);
    row["messages"] = bars_json(lane.messages);
    row["collectives"] = bars_json(lane.collectives);
    row["to_host"] = bars_json(lane.to_host);
    row["from_host"] = bars_json(lane.from_host);
  }
  return lanes;
}

/// The GPU with the least room comes first, whether or not it has a lane.
Json memory_json(const Detail& detail, std::vector<int> workers, std::size_t most_levels) {
  const auto& [graph, timeline, metrics] = detail.simulation;
  const Platform& platform = detail.platform();
  const int tightest_gpu = tightest_fit(metrics, platform, detail.reserve).gpu;
  const int tightest = std::ranges::find(metrics.gpus, tightest_gpu, &GpuUse::gpu)->worker;
  std::erase(workers, tightest);
  workers.insert(workers.begin(), tightest);

  const std::vector<std::vector<MemoryLevel>> curves = memory_curves(graph, timeline);
  const std::size_t per_curve = std::min(most_levels_per_curve, most_levels / workers.size());
  Json gpus = Json::array();
  for (const int worker : workers) {
    Json& gpu = gpus.emplace_back(worker_json(detail, worker));
    const int rank = worker == tightest ? tightest_gpu : graph.workers[worker].first_gpu;
    gpu["host"] = platform.gpus[rank].host;
    gpu["capacity"] = json_number(platform.profile(rank).memory_bytes);
    gpu["usable"] = json_number(std::floor(detail.usable_bytes(rank)));
    gpu["thinned"] = curves[worker].size() > per_curve;
    Json& levels = gpu["levels"] = Json::array();
    for (const MemoryLevel& level : thinned_curve(curves[worker], timeline.makespan, per_curve)) {
      Json& row = levels.emplace_back(Json::array({level.time}));
      for (const double bytes : level.by_use) row.push_back(json_number(bytes));
    }
  }
  return gpus;
}

Json busiest_links_json(const Detail& detail) {
  const std::vector<Link>& links = detail.engine->links();
  Json rows = Json::array();
  for (const LinkUse& use : busiest_links(detail, most_links)) {
    rows.push_back({{"id", links[use.link].id},
                    {"rate", json_number(links[use.link].rate)},
                    {"bytes", json_number(use.bytes)},
                    {"busy_seconds", use.busy_seconds}});
  }
  return rows;
}

}  // namespace

Json chart_data(const Detail& detail, std::size_t shares) {
  const std::vector<int> distinct = distinct_workers(detail);
  const std::vector<int> shown = spaced_sample(distinct, most_lanes);
  Json stages = Json::array();
  for (const Stage& stage : detail.stages) stages.push_back({stage.first_layer, stage.last_layer, stage.device});
  return {{"makespan", detail.simulation.timeline.makespan},
          {"gpus", detail.simulation.metrics.gpus.size()},
          {"distinct_workers", distinct.size()},
          {"replicas", detail.plan ? detail.plan->dp : 1},
          {"lanes", lanes_json(detail, shown, most_bars_per_page / shares)},
          {"memory", memory_json(detail, shown, most_levels_per_page / shares)},
          {"links", busiest_links_json(detail)},
          {"links_in_use", detail.simulation.metrics.links.size()},
          {"stages", std::move(stages)}};
}

Json model_data(const Detail& detail, int samples) {
  const Workload& workload = *detail.workload;
  const GpuProfile& gpu = detail.platform().profile(detail.simulation.metrics.gpus.front().gpu);
  Json layers = Json::array();
  for (int index = 0; index < workload.layer_count(); ++index) {
    const Layer& layer = workload.layers[index];
    layers.push_back({layer.name, to_nanoseconds(layer_time(workload, index, gpu, samples).forward),
                      json_number(layer.parameters), json_number(layer.output_bytes)});
  }
  Json skips = Json::array();
  for (const Edge& edge : workload.edges) {
    if (edge.kind == EdgeKind::skip) skips.push_back({edge.from, edge.to.front(), json_number(edge.bytes)});
  }
  return {{"layers", std::move(layers)}, {"skips", std::move(skips)}};
}

}  // namespace bubblesim::output
