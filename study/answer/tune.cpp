#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "planners/model/recompute_rule.hpp"
#include "planners/tune/paper_choice.hpp"
#include "study/answer/faster_network.hpp"
#include "study/answer/objective.hpp"
#include "study/answer/remedies.hpp"
#include "study/answer/rerun.hpp"
#include "study/answer/search_spaces.hpp"
#include "study/answer/training.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"
#include "study/result/ranking.hpp"
#include "study/result/uncertainty.hpp"

namespace bubblesim::answer {
namespace {

tune::SearchRequest search_request(const Request& request) {
  // Proving a rank for every strategy at once takes several times as long as finding the winner.
  return {.top = request.top.value_or(request.strategies ? default_ranks : 1),
          .runners_up = request.top ? 0 : default_ranks,
          .exhaustive = request.exhaustive,
          .budget = request.auto_tries};
}

/// A plan that adapted by recomputing nothing, or everything, is shown as that.
void name_plainly(const Strategy& strategy, Job& job, Planned& planned) {
  const std::vector<Recompute>& recompute = planned.plan.recompute;
  Job plain = job;
  plain.settings.recompute = recompute.empty() ? RecomputeRule::none : RecomputeRule::full;
  if (recompute != model::fixed_recompute(job.workload, plain.settings.recompute)) return;
  Outcome<Planned> same = make_plan(strategy, plain);
  if (!same || same->plan != planned.plan) return;
  planned = std::move(*same);
  job.settings = plain.settings;
}

Result tuned_result(const Request& request, const tune::Candidate& candidate, Planned planned) {
  Job job = candidate.job();
  if (model::follows_memory(job.settings.recompute) && !request.training.recompute)
    name_plainly(candidate.strategy(), job, planned);
  Request chosen = request;
  for (const auto& [name, value] : chosen_options(job.settings, request)) {
    const std::string choice = fmt::format(":{}={}", name, value);
    const bool usual = choice == ":recompute=none" && !candidate.strategy().chooses_sharding;
    if (!usual && (request.variant.label + ':').find(choice + ':') == std::string::npos) chosen.variant.label += choice;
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

void add_paper_choice(Tuning& tuning, const SearchSpaces& spaces, const std::vector<tune::Candidate>& candidates) {
  const auto space =
      std::ranges::find_if(spaces.all(), [](const tune::SearchSpace& one) { return one.strategy->paper_tuner; });
  tuning.asked_paper = space != spaces.all().end();
  const std::optional<int> choice = tuning.asked_paper ? tune::paper_choice(candidates, *space) : std::nullopt;
  if (!choice) return;
  Request request = spaces.request_of(*space);
  if (!request.has("lambda")) request.set(&Settings::communication_weight, 1.0);
  tune::SearchSpace papers = *space;
  papers.settings.as_published = true;
  tune::Candidate candidate = candidates[*choice];
  candidate.space = &papers;
  if (!request.training.recompute) candidate.recompute = RecomputeRule::none;
  if (Outcome<Planned> planned = make_plan(candidate.strategy(), candidate.job()))
    tuning.paper_choice = tuned_result(request, candidate, std::move(*planned));
}

Tuning tune_as_requested(const Request& request, Resources& resources, tune::SearchRequest search) {
  const SearchSpaces spaces(request, resources);
  const std::vector<tune::Candidate> candidates = tune::list_candidates(spaces.all(), tuning_batch(request));
  if (!candidates.empty() && !search.exhaustive) search.rules.tie_margin = tie_margin(*candidates.front().workload);
  std::map<int, std::string> refusals;
  const CandidateSearch fastest_of = [&](const std::vector<tune::Candidate>& some) {
    tune::SearchOutcome outcome = tune::search_candidates(some, search);
    refusals.merge(outcome.refusals);
    Tuning found{.counts = outcome.counts,
                 .error = outcome.error,
                 .unproved_ranks = !search.exhaustive && search.runners_up > search.top,
                 .interrupted = outcome.interrupted};
    for (tune::Evaluation& evaluation : outcome.ranking) {
      const tune::Candidate& candidate = some[evaluation.candidate];
      found.results.push_back(
          tuned_result(spaces.request_of(*candidate.space), candidate, std::move(evaluation.planned)));
      found.results.back().complexity = evaluation.complexity;
    }
    return found;
  };
  Tuning tuning =
      request.objective == Objective::cost ? cheapest_tuning(request, candidates, fastest_of) : fastest_of(candidates);
  if (tuning.interrupted) return tuning;
  if (tuning.results.empty()) {
    if (!tuning.error.empty()) throw InputError(tuning.error);
    for (int family = 0; family < spaces.families(); ++family) {
      const tune::SearchSpace& space = spaces.all()[family];
      tuning.results.push_back(unplanned_result(spaces.request_of(space), space, refusals[family]));
    }
  }
  if (search.baselines && request.strategies) add_paper_choice(tuning, spaces, candidates);
  return tuning;
}

/// The nearest batches that the GPUs share evenly, or failing that half of them, and so on. There are none if they
/// share this one so, and can divide their shares.
std::vector<int> nearby_batches(int batch, int gpus) {
  constexpr double furthest = 0.3;
  const int share = batch / gpus;
  bool divisible = share <= 3;
  for (int size = 2; size <= share / size; ++size) divisible = divisible || share % size == 0;
  if (batch % gpus == 0 && divisible) return {};
  std::vector<int> batches;
  for (const std::int64_t near : {share - (batch % gpus == 0 ? 1 : 0), share + 1}) {
    if (std::abs(static_cast<double>(near * gpus - batch)) <= furthest * batch && std::in_range<int>(near * gpus))
      batches.push_back(static_cast<int>(near * gpus));
  }
  return batches.empty() && gpus % 2 == 0 ? nearby_batches(batch, gpus / 2) : batches;
}

bool is_pipeline(const Result& result) { return result.detail->plan->pp() > 1; }

/// Faster per sample by more than a tie; or no slower than that, and without the winner's pipeline.
bool is_clearly_better(const Result& result, const Result& winner) {
  if (!result.ok()) return false;
  const double lead = result.training.samples_per_second / winner.training.samples_per_second;
  const double tie = 1 + winner.tie_margin;
  return lead >= tie || (is_pipeline(winner) && !is_pipeline(result) && lead * tie > 1);
}

std::vector<Result> better_batches(const Request& request, const Result& winner, Resources& resources,
                                   tune::SearchRequest search) {
  std::vector<Result> better;
  for (const int batch : nearby_batches(tuning_batch(request), winner.detail->platform().gpu_count())) {
    const double as_fast = batch / winner.training.samples_per_second;
    const double most_seconds =
        is_pipeline(winner) ? as_fast * (1 + winner.tie_margin) : as_fast / (1 + winner.tie_margin);
    search = {.baselines = false, .budget = 0, .rules = {most_seconds}, .jobs = search.jobs, .watcher = search.watcher};
    Request nearby = request;
    nearby.set(&Degrees::global_batch, std::int64_t{batch});
    try {
      std::vector<Result> results = tune_as_requested(nearby, resources, search).results;
      if (!results.empty() && is_clearly_better(results.front(), winner)) better.push_back(std::move(results.front()));
    } catch (const InputError&) {
      continue;  // It contradicts what the user fixed.
    }
  }
  return better;
}

/// Only the winner is proved. There is none if the watcher ends the search.
std::optional<Result> winner_of(const Request& request, Resources& resources, tune::SearchRequest search) {
  search.top = 1;
  search.runners_up = 0;
  search.baselines = false;
  Tuning tuning = tune_as_requested(request, resources, search);
  if (tuning.interrupted) return std::nullopt;
  tuning.results.front().search = tuning.counts;
  return std::move(tuning.results.front());
}

void add_faster_network(const Request& request, Resources& resources, const tune::SearchRequest& search, Result& best) {
  best.faster_network =
      faster_network(request, best, [&](const Request& faster) { return winner_of(faster, resources, search); });
}

}  // namespace

Tuning answer_tuning(const Request& asked, Resources& resources, int jobs, const tune::Watcher& watcher) {
  const Request request = with_objective(asked, resources);
  tune::SearchRequest search = search_request(request);
  search.jobs = jobs;
  search.watcher = watcher;
  Tuning tuning = tune_as_requested(request, resources, search);
  add_ranks(tuning.results);
  if (tuning.interrupted) return tuning;
  Result& best = tuning.results.front();
  if (best.status == Status::out_of_memory) tuning.remedies = find_remedies(tuning.results, resources);
  if (!best.ok()) return tuning;
  const tune::Progress done{tuning.counts.candidates(), tuning.counts.candidates(), best.metrics().seconds};
  search.watcher = [&](const tune::Progress&) {
    tuning.interrupted = tuning.interrupted || (watcher && !watcher(done));
    return !tuning.interrupted;
  };
  if (request.faster_nic && resources.engine(request).platform().nodes.size() == 1)
    warn_once("--faster-nic has no effect on one node");
  add_faster_network(request, resources, search, best);
  if (request.objective != Objective::cost) tuning.better_batches = better_batches(request, best, resources, search);
  return tuning;
}

Result best_tuned(const Request& asked, Resources& resources) {
  const Request request = with_objective(asked, resources);
  const tune::SearchRequest search = search_request(request);
  Result best = winner_of(request, resources, search).value();
  add_faster_network(request, resources, search, best);
  return best;
}

}  // namespace bubblesim::answer
