#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planners/inference/parts.hpp"
#include "planners/inference/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/tensors.hpp"
#include "study/answer/answer.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::answer {
namespace {

/// A node's worth, since one image rarely gains from more.
constexpr int default_gpus_per_image = 8;

int gpus_per_image(const Request& request, const Platform& platform) {
  const int available = platform.gpu_count();
  const int images = request.inference.images;
  for (const auto& [name, needed] : {std::pair{"gpus", request.gpus.value_or(1)}, {"images", images}}) {
    if (needed <= available) continue;
    throw InputError(request.place(name), fmt::format("{} has {}; ask for at most that many, or use a larger platform",
                                                      in_quotes(platform.name), counted(available, "GPU")));
  }
  if (!request.gpus) return std::min(available / images, default_gpus_per_image);
  if (*request.gpus % images == 0) return *request.gpus / images;
  throw InputError(request.place("images"),
                   fmt::format("{} images cannot share {} equally; make --gpus a multiple of it", images,
                               counted(*request.gpus, "GPU")));
}

inference::planning::InferenceSettings inference_settings(const Request& request, const Workload& workload,
                                                          const Platform& platform) {
  inference::planning::InferenceSettings settings = request.inference;
  settings.gpus = gpus_per_image(request, platform);
  if (const auto& path = request.discrepancy)
    settings.discrepancy = inference::planning::parse_discrepancy(read_text(*path), *path, settings.steps);
  if (settings.cfg_split.value_or(false) && !settings.guidance) {
    throw InputError(request.place("cfg-split"),
                     "contradicts --guidance off, which leaves one pass; drop one of the two");
  }
  if (!settings.cuts.empty() && settings.cuts.back() >= workload.layer_count()) {
    throw InputError(request.place("cuts"), fmt::format("the model has no layer {}; cut at layers from 1 to {}",
                                                        settings.cuts.back(), workload.layer_count() - 1));
  }
  return settings;
}

/// The request as it was answered.
Request with_settings(Request request, const inference::planning::InferenceSettings& settings) {
  request.inference = settings;
  request.gpus = settings.gpus * settings.images;
  if (!settings.window) request.discrepancy.reset();
  return request;
}

double baseline_seconds(inference::planning::InferenceJob job) {
  job.settings.images = 1;
  const double seconds =
      inference::planning::simulate_inference(inference::planning::inference_strategies().front().name, job)
          ->simulation.metrics.seconds;
  if (seconds == 0) throw InputError({job.workload.name}, "an image takes no time; give the layers times or FLOPs");
  return seconds;
}

double cut_bytes(const Workload& workload, const std::vector<inference::planning::ModelPart>& parts) {
  double bytes = 0;
  for (const inference::planning::ModelPart& part : parts)
    bytes += inference::payload_bytes(workload, part.layers, inference::planning::payload_of(parts)).total();
  return bytes - workload.layers.back().output_bytes;
}

InferenceFigures inference_figures(const inference::planning::PlannedInference& planned,
                                   const inference::planning::InferenceJob& job, const Metrics& metrics) {
  const double baseline = baseline_seconds(job);
  if (metrics.seconds == 0) throw InputError("an image takes under a nanosecond; check the units of the layers' times");
  const inference::InferencePlan& plan = planned.plan;
  return {.speedup = baseline / metrics.seconds,
          .images_per_second = plan.images / metrics.seconds,
          .bytes_per_image = std::round((metrics.traffic.total() + metrics.collective_bytes) / plan.images),
          .idle_fraction = 1 - metrics.compute_seconds / metrics.seconds,
          .approximate_steps = inference::approximate_steps(plan),
          .cut_bytes = cut_bytes(job.workload, planned.parts),
          .switch_points = planned.switch_points,
          .stale_bytes = transformed(inference::resident_bytes(plan, job.workload), &inference::ResidentBytes::stale)};
}

Result answer_image(const Request& request, Resources& resources) {
  const Workload& workload = *resources.workload(request);
  Engine& engine = resources.engine(request);
  const inference::planning::InferenceJob job{workload, engine,
                                              inference_settings(request, workload, engine.platform())};
  Outcome<inference::planning::InferenceRun> run =
      inference::planning::simulate_inference(request.variant.strategy, job);
  if (!run) return {.request = with_settings(request, job.settings), .is_inference = true, .reason = run.why().reason};

  const inference::planning::PlannedInference& planned = run->planned;
  InferenceFigures figures = inference_figures(planned, job, run->simulation.metrics);
  Detail detail{&workload, &engine, std::move(run->simulation), {}, request.training.reserve};
  for (const inference::planning::ModelPart& part : planned.parts)
    detail.stages.push_back({part.layers.first, part.layers.last, part.gpu});
  Result result = simulated_result(with_settings(request, planned.settings), std::move(detail));
  result.inference = std::move(figures);
  result.notes = planned.notes;
  if (workload.guidance_distilled && !request.has("guidance"))
    result.notes.emplace_back("guidance is on, and FLUX usually runs without; add --guidance off");
  return result;
}

}  // namespace

std::vector<Result> answer_inference(const Request& request, Resources& resources) {
  const std::vector<std::string> known = names_in(inference::planning::inference_strategies());
  return transformed(per_strategy(request, join(known, ","), known, inference_groups()),
                     [&](const Request& one) { return answer_image(one, resources); });
}

}  // namespace bubblesim::answer
