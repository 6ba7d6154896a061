#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planners/inference/combinations.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/inference/encoders.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/tensors.hpp"
#include "study/answer/answer.hpp"
#include "study/answer/inference_labels.hpp"
#include "study/launch/launch.hpp"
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

/// On the slowest of the GPUs that do it; 0 if none does.
double encoder_seconds(const inference::InferencePlan& plan, inference::Operation::Kind kind,
                       const inference::planning::InferenceJob& job) {
  double seconds = 0;
  for (const inference::Operation& operation : plan.operations) {
    if (operation.kind != kind) continue;
    for (const int gpu : operation.gpus) {
      const GpuProfile& profile = job.engine.platform().profile(gpu);
      seconds = std::max(seconds, inference::encoder_work(job.workload, operation, plan.guidance, profile).seconds);
    }
  }
  return seconds;
}

/// The request as it was answered. An infeasible one has an empty plan.
Request with_settings(Request request, const inference::planning::PlannedInference& planned,
                      const inference::planning::InferenceJob& job) {
  using enum inference::Operation::Kind;
  inference::planning::InferenceSettings& settings = request.inference = planned.settings;
  settings.encode_seconds = settings.encode_seconds.value_or(encoder_seconds(planned.plan, encode, job));
  settings.decode_seconds = settings.decode_seconds.value_or(encoder_seconds(planned.plan, decode, job));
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
          .approximate_steps = spans_of(inference::approximate_step_numbers(plan)),
          .cut_bytes = cut_bytes(job.workload, planned.parts),
          .switch_points = planned.switch_points,
          .stale_bytes = transformed(inference::resident_bytes(plan, job.workload), &inference::ResidentBytes::stale)};
}

inference::planning::InferenceJob inference_job(Request request, Resources& resources) {
  request.workload.inference = true;
  const Workload& workload = *resources.workload(request);
  Engine& engine = resources.engine(request);
  return {workload, engine, inference_settings(request, workload, engine.platform())};
}

Result answer_image(const Request& request, Resources& resources) {
  const inference::planning::InferenceJob job = inference_job(request, resources);
  const Workload& workload = job.workload;
  Outcome<inference::planning::InferenceRun> run =
      inference::planning::simulate_inference(request.variant.strategy, job);
  if (!run)
    return {.request = with_settings(request, {.settings = job.settings}, job),
            .is_inference = true,
            .reason = run.why().reason};

  const inference::planning::PlannedInference& planned = run->planned;
  InferenceFigures figures = inference_figures(planned, job, run->simulation.metrics);
  Detail detail{&workload,    &job.engine, std::move(run->simulation), {}, request.training.reserve,
                std::nullopt, planned.plan};
  for (const inference::planning::ModelPart& part : planned.parts)
    detail.stages.push_back({part.layers.first, part.layers.last, part.gpu});
  Result result = simulated_result(with_settings(request, planned, job), std::move(detail));
  result.inference = std::move(figures);
  result.notes = planned.notes;
  result.runs_in = launch::runs_in(result);
  if (workload.guidance_distilled && !request.has("guidance"))
    result.notes.emplace_back("guidance is on, and this model was distilled to run without; add --guidance off");
  return result;
}

/// For each strategy that the request names, or else for each of the list `fallback`.
std::vector<Request> per_inference_strategy(const Request& request, const std::string& fallback) {
  return per_strategy(request, fallback, names_in(inference::planning::inference_strategies()), inference_groups());
}

/// Whether `row` is a combination or exact, and neither slower than `combination` nor approximate where that is not.
bool makes_needless(const Result& row, const Result& combination) {
  if (!row.ok() || row.metrics().seconds * (1 - inference::planning::least_gain) > combination.metrics().seconds)
    return false;
  if (row.inference.approximate_steps.empty()) return true;
  return !combination.inference.approximate_steps.empty() &&
         inference::planning::inference_strategy(row.request.variant.strategy).trades_heads;
}

void add_best_combinations(const Request& request, Resources& resources, std::vector<Result>& rows) {
  const inference::planning::InferenceJob job = inference_job(request, resources);
  const inference::planning::BestCombinations best =
      inference::planning::best_combinations(job, request.training.reserve);
  for (const auto& combination : {best.fastest, best.fastest_exact, best.smallest}) {
    if (!combination) continue;
    const std::string label = combination_label(*combination, job.settings);
    if (std::ranges::count(rows, label, &Result::label) > 0) continue;
    Result result = answer_image(per_inference_strategy(request, label).front(), resources);
    if (std::ranges::none_of(rows, [&](const Result& row) { return makes_needless(row, result); }))
      rows.push_back(std::move(result));
  }
  for (Result& row : rows) {
    if (best.too_large == 0 || !row.detail) continue;
    row.assumptions.push_back(
        fmt::format("The search left out {} with too many tasks; use fewer steps or GPUs, or name a strategy.",
                    counted(best.too_large, "combination")));
  }
}

}  // namespace

std::vector<Result> answer_inference(const Request& request, Resources& resources) {
  const std::vector<Request> requests =
      per_inference_strategy(request, join(names_in(inference::planning::inference_strategies()), ","));
  if (request.strategies) std::ranges::for_each(requests, refuse_options_not_taken);
  std::vector<Result> rows = transformed(requests, [&](const Request& one) { return answer_image(one, resources); });
  if (!request.strategies) add_best_combinations(request, resources, rows);
  return rows;
}

}  // namespace bubblesim::answer
