#include "study/answer/objective.hpp"

#include <algorithm>
#include <map>

#include "study/result/ranking.hpp"

namespace bubblesim::answer {
namespace {

const char* const unpriced = "the cheapest plan needs a price for every GPU; add --price, which is that of a GPU-hour";

void add_counts(const tune::SearchCounts& more, tune::SearchCounts& counts) {
  using C = tune::SearchCounts;
  for (const auto count : {&C::simulated, &C::pruned_by_time, &C::pruned_by_memory, &C::infeasible, &C::untried})
    counts.*count += more.*count;
}

bool is_better_result(const Result& a, const Result& b) {
  const auto excess = [](const Result& result) {
    const Detail& detail = *result.detail;
    return tightest_fit(result.metrics(), detail.platform(), detail.reserve).excess();
  };
  const bool both_too_large = a.status == Status::out_of_memory && b.status == Status::out_of_memory;
  return both_too_large ? excess(a) < excess(b) : merit_of(a) < merit_of(b);
}

}  // namespace

Request with_objective(Request request, Resources& resources) {
  if (request.deadline && !request.samples)
    throw InputError(request.place("deadline"), "needs the length of the run; add --samples");
  if (request.objective || !request.deadline) return request;
  const Platform& platform = resources.engine(request).platform();
  if (hourly_price(request, platform, platform.gpu_count())) request.objective = Objective::cost;
  return request;
}

Tuning cheapest_tuning(const Request& request, const std::vector<tune::Candidate>& candidates,
                       const CandidateSearch& search) {
  std::map<std::pair<const Engine*, int>, std::optional<double>> prices;
  std::map<double, std::vector<tune::Candidate>> groups;
  for (const tune::Candidate& c : candidates) {
    const int gpus = c.pp * c.dp * c.tp * c.cp;
    const auto [known, is_new] = prices.try_emplace({c.space->engine, gpus});
    if (is_new) known->second = hourly_price(request, c.space->engine->platform(), gpus);
    if (!known->second) throw InputError(unpriced);
    groups[*known->second].push_back(c);
  }
  Tuning all;
  std::vector<Result> of_winner;
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    if (all.interrupted) {
      all.counts.untried += static_cast<int>(group->second.size());
      continue;
    }
    Tuning one = search(group->second);
    add_counts(one.counts, all.counts);
    all.interrupted = one.interrupted;
    all.unproved_ranks = one.unproved_ranks;
    if (all.error.empty()) all.error = one.error;
    if (one.results.empty()) continue;
    // The simplest of the fastest may be the one that is late.
    const auto on_time =
        std::ranges::find(one.results, Merit::Tier::usable, [](const Result& result) { return merit_of(result).tier; });
    if (on_time != one.results.end()) std::rotate(one.results.begin(), on_time, on_time + 1);
    if (of_winner.empty() || is_better_result(one.results.front(), of_winner.front())) of_winner.swap(one.results);
    if (!one.results.empty()) all.results.push_back(std::move(one.results.front()));
  }
  all.results.insert(all.results.begin(), of_winner.begin(), of_winner.end());
  if (!all.results.empty()) std::stable_sort(all.results.begin() + 1, all.results.end(), is_better_result);
  return all;
}

}  // namespace bubblesim::answer
