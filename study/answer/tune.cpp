#include <fmt/core.h>

#include <algorithm>

#include "planners/tune/paper_choice.hpp"
#include "sim/core/limits.hpp"
#include "study/answer/remedies.hpp"
#include "study/answer/rerun.hpp"
#include "study/answer/training.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::answer {
namespace {

int tuning_batch(const Request& request) {
  if (request.degrees.global_batch) return static_cast<int>(*request.degrees.global_batch);
  throw InputError("--global-batch is missing; give the samples per iteration, so that every plan does the same work");
}

tune::SearchRequest search_request(const Request& request) {
  tune::SearchRequest search{.exhaustive = request.exhaustive};
  search.budget = request.auto_tries.value_or(search.budget);
  // Proving a rank for every strategy at once takes several times as long as finding the winner.
  search.top = request.top.value_or(request.strategies ? default_ranks : 1);
  search.runners_up = request.top ? 0 : default_ranks;
  return search;
}

/// For the strategies that are named, or else for all, with the simplest first.
std::vector<Request> tuning_variants(const Request& request) {
  std::vector<Strategy> table = strategies();
  std::erase_if(table, [](const Strategy& row) { return row.alias; });
  std::ranges::stable_sort(table, {}, &Strategy::pipelined);
  // Plans are ranked by their time for one batch.
  OptionGroup degrees = degree_options();
  std::erase_if(degrees.options, [](const Option& option) { return option.name == "global-batch"; });
  return per_strategy(request, join(names_in(table), ","), names_in(strategies()),
                      {workload_options(), platform_options(), degrees, strategy_options()});
}

/// Checks what is fixed as `run` would, with the least that the search could choose for the rest.
void check_fixed_degrees(Request request, const Platform& platform) {
  const Degrees& fixed = request.degrees;
  if (fixed.ring && !fixed.cp) request.set(&Degrees::cp, *fixed.ring, request.place("ring"));
  if (!fixed.dp && fixed.microbatch_size && fixed.microbatches) {
    const int dp = tuning_batch(request) / *fixed.microbatch_size / *fixed.microbatches;
    request.set(&Degrees::dp, std::clamp(dp, 1, limits::gpus), request.place("global-batch"));
  } else if (!fixed.dp) {
    request.set(&Degrees::dp, 1, request.place(fixed.pp ? "pp" : fixed.cp ? "cp" : "tp"));
  }
  training_settings(request, platform, false);
}

/// Throws InputError if what the request fixes contradicts itself, the batch or the platform.
tune::SearchSpace search_space(const Request& request, Resources& resources) {
  Engine& engine = resources.engine(request);
  check_fixed_degrees(request, engine.platform());
  tune::SearchSpace space{.strategy = &strategy_of(request),
                          .engine = &engine,
                          .workload = [&resources, &request](int tp) -> const Outcome<Workload>& {
                            return resources.workload(request, tp);
                          },
                          .settings = with_defaults(request),
                          .pp = request.degrees.pp,
                          .dp = request.degrees.dp,
                          .tp = request.degrees.tp,
                          .cp = request.degrees.cp,
                          .ring = request.degrees.ring,
                          .microbatch_size = request.degrees.microbatch_size,
                          .microbatches = request.degrees.microbatches,
                          .layout = request.has("layout") ? std::optional(request.training.layout) : std::nullopt,
                          .named = request.strategies.has_value()};
  // The bounds are far tighter once they know that a strategy shards nothing unless told to.
  if (!space.strategy->chooses_sharding && !space.settings.sharding) space.settings.sharding = Sharding::none;
  if (const Outcome<Workload>& workload = space.workload(space.tp.value_or(1)))
    check_cuts(space.settings, *workload, request);
  return space;
}

Result tuned_result(const Request& request, const tune::Candidate& candidate, Planned planned) {
  // A plan that adapted by recomputing nothing is shown as that.
  Job job = candidate.job;
  if (planned.plan.recompute.empty() && job.settings.recompute == RecomputeRule::adaptive &&
      !request.training.recompute) {
    job.settings.recompute = RecomputeRule::none;
    const Outcome<Planned> plain = make_plan(*candidate.strategy, job);
    if (plain && plain->plan == planned.plan) {
      planned = *plain;
    } else {
      job.settings.recompute = RecomputeRule::adaptive;
    }
  }
  Request chosen = request;
  for (const auto& [name, value] : chosen_options(job.settings, request)) {
    const std::string choice = fmt::format(":{}={}", name, value);
    if (value != "none" && (request.variant.label + ':').find(choice + ':') == std::string::npos)
      chosen.variant.label += choice;
  }
  Result result = training_result(std::move(chosen), std::move(planned), job.workload, job.engine);
  result.rerun = rerun_command(request, job.settings);
  return result;
}

/// For a strategy that had no plan at all.
Result unplanned_result(const Request& request, const tune::SearchSpace& space, std::string reason) {
  Settings settings = space.settings;
  settings.pp = space.pp.value_or(1);
  settings.dp = space.dp.value_or(1);
  settings.tp = space.tp.value_or(1);
  settings.ring = space.ring.value_or(1);
  settings.cp = space.cp.value_or(settings.ring);
  settings.microbatch_size = space.microbatch_size.value_or(1);
  settings.microbatches = tuning_batch(request) / settings.dp / settings.microbatch_size;
  if (const Outcome<Workload>& workload = space.workload(settings.tp); reason.empty() && !workload)
    reason = workload.why().reason;
  if (reason.empty()) reason = "no degrees suit it, given those that are fixed and the global batch";
  Result result = infeasible_result(request, settings, {reason});
  result.rerun = "";
  return result;
}

void add_paper_choice(Tuning& tuning, const std::vector<Request>& variants,
                      const std::vector<tune::Candidate>& candidates) {
  const auto variant = std::ranges::find_if(variants, &Strategy::paper_tuner, strategy_of);
  tuning.asked_paper = variant != variants.end();
  const std::optional<int> choice =
      tuning.asked_paper ? tune::paper_choice(candidates, static_cast<int>(variant - variants.begin())) : std::nullopt;
  if (!choice) return;
  tune::Candidate candidate = candidates[*choice];
  if (!variant->training.recompute) candidate.job.settings.recompute = RecomputeRule::none;
  if (Outcome<Planned> planned = make_plan(*candidate.strategy, candidate.job))
    tuning.paper_choice = tuned_result(*variant, candidate, std::move(*planned));
}

Tuning tune_as_requested(const Request& request, Resources& resources, const tune::SearchRequest& search) {
  const std::vector<Request> variants = tuning_variants(request);
  const auto spaces = transformed(variants, [&](const Request& variant) { return search_space(variant, resources); });
  const std::vector<tune::Candidate> candidates = tune::list_candidates(spaces, tuning_batch(request));
  tune::SearchOutcome outcome = tune::search_candidates(candidates, search);

  Tuning tuning{.counts = outcome.counts,
                .error = outcome.error,
                .unproved_ranks = !search.exhaustive && search.runners_up > search.top};
  for (tune::Evaluation& evaluation : outcome.ranking) {
    const tune::Candidate& candidate = candidates[evaluation.candidate];
    tuning.results.push_back(tuned_result(variants[candidate.space], candidate, std::move(evaluation.planned)));
  }
  if (tuning.results.empty()) {
    if (!outcome.error.empty()) throw InputError(outcome.error);
    outcome.refusals.resize(variants.size());
    for (std::size_t index = 0; index < variants.size(); ++index)
      tuning.results.push_back(unplanned_result(variants[index], spaces[index], outcome.refusals[index]));
  }
  if (search.baselines && spaces.front().named) add_paper_choice(tuning, variants, candidates);
  return tuning;
}

}  // namespace

Tuning answer_tuning(const Request& request, Resources& resources,
                     std::function<void(const tune::Candidate&)> watcher) {
  tune::SearchRequest search = search_request(request);
  search.watcher = std::move(watcher);
  Tuning tuning = tune_as_requested(request, resources, search);
  add_ranks(tuning.results);
  if (tuning.results.front().status == Status::out_of_memory)
    tuning.remedies = find_remedies(tuning.results, resources);
  return tuning;
}

Result best_tuned(const Request& request, Resources& resources) {
  tune::SearchRequest search = search_request(request);
  search.top = 1;
  search.runners_up = 0;
  search.baselines = false;
  Tuning tuning = tune_as_requested(request, resources, search);
  tuning.results.front().search = tuning.counts;
  return std::move(tuning.results.front());
}

}  // namespace bubblesim::answer
