// The CFG split, and its hybrid with a cut model (Jung et al., arXiv 2602.21760).

#include <fmt/core.h>

#include "planners/inference/draft.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/recipes.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inference::planning {
namespace {

std::optional<Infeasible> refuse_without_pair(const InferenceSettings& settings) {
  if (!settings.guidance) return Infeasible{"without guidance there is no second pass to split off"};
  if (settings.gpus < 2) return Infeasible{"it needs two GPUs per image"};
  return std::nullopt;
}

PlannedInference plan_phases(const InferenceJob& job, const SwitchPoints& points, const std::vector<ModelPart>& parts) {
  const std::vector<int> pair{0, 1};
  const int gpus = parts.empty() ? 2 : job.settings.gpus;
  InferenceDraft draft(job, gpus, gpus);
  std::optional<int> latent;
  std::vector<int> passes;
  for (int step = 0; step < job.settings.steps; ++step) {
    if (points.splits(step)) {
      passes = draft.parts_at_once(step, parts, Branches::conditional, latent, passes);
      draft.broadcast(gpu_range(0, gpus), passes, payload_of(parts));
      latent = draft.update({0}, {passes.back()});
    } else {
      passes = {draft.whole_pass(step, {0}, Branches::conditional, latent),
                draft.whole_pass(step, {1}, Branches::unconditional, latent)};
      draft.broadcast(pair, passes);
      latent = draft.update({0}, passes);
    }
    draft.broadcast(pair, {*latent});
  }
  return std::move(draft).finish(parts);
}

std::vector<std::string> switch_notes(const InferenceSettings& settings, const SwitchRule& rule,
                                      const SwitchPoints& points) {
  std::vector<std::string> notes;
  const int recorded = static_cast<int>(settings.discrepancy.size());
  if (points.cause != SwitchCause::curve) {
    std::string why =
        fmt::format("the discrepancy curve does not flatten by step {}", std::min(points.tau1, recorded - 1));
    if (recorded <= rule.window) {
      why = fmt::format("a window of {} needs {} numbers and the discrepancy curve has {}", rule.window,
                        rule.window + 1, recorded);
    }
    if (recorded == 0) why = "no discrepancy curve was given";
    notes.push_back(fmt::format("{}, so tau1 is the cap of {}{}", why, rule.cap,
                                points.tau1 < rule.cap ? ", cut back to the last step" : ""));
  }
  if (points.tau2 > points.tau1 && !points.splits(points.tau1 + 1)) {
    notes.push_back(
        fmt::format("the curve sets tau1, so step {} is a full pass that feeds the split steps", points.tau1 + 1));
  }
  if (recorded > rule.window && recorded != settings.steps) {
    notes.push_back(
        fmt::format("the discrepancy curve has {} and the run {}", counted(recorded, "step"), settings.steps));
  }
  if (const int split = points.tau2 - points.tau1; split < rule.split_steps) {
    notes.push_back(fmt::format("the run ends with step {}, which leaves {} of {}; lower --tau-cap", settings.steps - 1,
                                split, counted(rule.split_steps, "split step")));
  }
  return notes;
}

}  // namespace

Outcome<PlannedInference> plan_cfg(const InferenceJob& job) {
  if (const auto refusal = refuse_without_pair(job.settings)) return *refusal;
  return plan_phases(job, {}, {});
}

Outcome<PlannedInference> plan_hybrid_cfg(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  if (const auto refusal = refuse_without_pair(settings)) return *refusal;
  const Split split = settings.split.value_or(Split::balanced);
  const auto parts = cut_model(job, {.gpus = settings.gpus, .samples = 1, .broadcast = true, .split = split});
  if (!parts) return parts.why();
  const SwitchRule usual = default_switch_rule(job.workload.family);
  const SwitchRule rule{settings.window.value_or(usual.window), settings.threshold.value_or(usual.threshold),
                        settings.tau_cap.value_or(usual.cap), settings.split_steps.value_or(usual.split_steps)};
  const SwitchPoints points = choose_switch(settings.discrepancy, rule, settings.steps);

  PlannedInference planned = plan_phases(job, points, *parts);
  planned.settings.split = split;
  planned.settings.window = rule.window;
  planned.settings.threshold = rule.threshold;
  planned.settings.tau_cap = rule.cap;
  planned.settings.split_steps = rule.split_steps;
  planned.switch_points = points;
  planned.notes = switch_notes(settings, rule, points);
  return planned;
}

}  // namespace bubblesim::inference::planning
