#include "study/answer/objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "study/request/warnings.hpp"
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

/// The rate of the slowest link between nodes, which presets and generated clusters call nic….
std::optional<double> nic_rate_of(const Engine& engine) {
  std::optional<double> rate;
  for (const Link& link : engine.links()) {
    if (link.id.starts_with("nic")) rate = std::min(link.rate, rate.value_or(link.rate));
  }
  return engine.platform().nodes.size() > 1 ? rate : std::nullopt;
}

}  // namespace

Request with_objective(Request request, Resources& resources) {
  if (request.deadline && !request.samples)
    throw InputError(request.place("deadline"), "needs the length of the run; add --samples");
  if (request.objective || !request.deadline) return request;
  const Platform& platform = resources.engine(request).platform();
  if (hourly_price(platform, platform.gpu_count())) request.objective = Objective::cost;
  return request;
}

Tuning cheapest_tuning(const std::vector<tune::Candidate>& candidates, const CandidateSearch& search) {
  std::map<std::pair<const Engine*, int>, std::optional<double>> prices;
  std::map<double, std::vector<tune::Candidate>> groups;
  for (const tune::Candidate& c : candidates) {
    const int gpus = c.pp * c.dp * c.tp * c.cp;
    const auto [known, is_new] = prices.try_emplace({c.space->engine, gpus});
    if (is_new) known->second = hourly_price(c.space->engine->platform(), gpus);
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

std::optional<FasterNetwork> faster_network(const Request& request, const Result& best,
                                            const std::function<std::optional<Result>(const Request&)>& best_of) {
  if (!request.faster_nic || !best.ok()) return std::nullopt;
  const std::optional<double> now = nic_rate_of(*best.detail->engine);
  const double rate = request.faster_nic->amount * (request.faster_nic->is_factor ? now.value_or(0) : 1);
  if (!now || rate <= *now) {
    if (best.detail->platform().nodes.size() > 1)
      warn_once("--faster-nic has no effect where no link called nic… is slower than its rate");
    return std::nullopt;
  }
  Request faster = request;
  // A cluster's own option also meets the limit of the PCIe slots.
  if (request.has("gpu") && request.platform.links.empty()) {
    faster.set(&platform::ClusterSpec::nic_rate, rate);
  } else {
    faster.read(&PlatformRequest::links, fmt::format("nic*={} B/s", rate));
  }
  const Quiet quiet;
  const std::optional<Result> then = best_of(faster);
  if (!then || !then->ok()) return std::nullopt;
  FasterNetwork network{rate, then->training.samples_per_second / best.training.samples_per_second};
  const auto &cost = best.outlay.cost_per_million_samples, &cost_then = then->outlay.cost_per_million_samples;
  if (cost && cost_then) network.break_even_price = then->outlay.price.value_or(0) * cost->value / cost_then->value;
  return network;
}

}  // namespace bubblesim::answer
