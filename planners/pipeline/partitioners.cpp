#include "planners/pipeline/partitioners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "planners/model/layer_sums.hpp"
#include "planners/model/problem.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/partition/blockwise.hpp"
#include "planners/partition/chain.hpp"
#include "planners/partition/fold.hpp"
#include "planners/partition/memory_aware.hpp"
#include "sim/plan/digest.hpp"

namespace bubblesim::pipeline {
namespace {

Partitions as_partitions(const Outcome<partition::Cuts>& cuts) {
  if (!cuts) return cuts.why();
  return std::vector{Partition{*cuts}};
}

void add_if_new(std::vector<Partition>& partitions, const Partition& one) {
  if (std::ranges::count(partitions, one.cuts, &Partition::cuts) == 0) partitions.push_back(one);
}

bool varies_weight(const Settings& settings) {
  return !settings.as_published && settings.communication_weight == 1 && settings.ordering == Ordering::timed;
}

/// All that a partition by times alone depends on.
auto times_key(const Draft& draft, const std::vector<int>& devices) {
  const auto times = transformed(devices, [&](int device) { return &draft.costs.layers(device); });
  return std::pair(times, draft.job.settings.exportable);
}

Partitions balanced_under(std::optional<RecomputeRule> rule, const Draft& draft, const std::vector<int>& devices) {
  return draft.costs.memos().get(std::pair(times_key(draft, devices), rule), [&] {
    const Workload& workload = draft.job.workload;
    Plan plan = draft.planned.plan;
    plan.recompute = model::fixed_recompute(workload, rule);
    const model::LayerSums sums(draft.costs, plan);
    const auto seconds = [&](int stage, int first, int end) {
      const LayerTime time = sums.time(devices[stage], first, end);
      return time.forward + time.backward();
    };
    return as_partitions(partition::balanced_cuts(partition::cut_points(workload, draft.job.settings.exportable),
                                                  static_cast<int>(devices.size()), seconds));
  });
}

/// The partitions that `cut` gives for times of sending after each layer: from none, over times in proportion to the
/// `bytes`, to times beside which a stage's `compute_seconds` are nothing. Each step doubles them.
template <class Cut>
Partitions at_every_weight(std::vector<double> bytes, double compute_seconds, const Cut& cut, int finest_step = 1) {
  // What every cut sends decides nothing.
  bytes.back() = *std::min_element(bytes.begin(), bytes.end() - 1);
  const auto [least, most] = std::ranges::minmax(bytes);
  constexpr int steps = 12, steps_below_compute = 6;
  std::map<int, Outcome<Partition>> found;
  const auto at = [&, least = least, most = most](int step) -> const Outcome<Partition>& {
    if (found.contains(step)) return found.at(step);
    const double weight = step == 0 ? 0 : std::ldexp(compute_seconds / (most - least), step - steps_below_compute);
    return found.emplace(step, cut(transformed(bytes, [&](double sent) { return weight * (sent - least); })))
        .first->second;
  };
  if (!at(0)) return at(0).why();
  // Cuts that are best at two weights are taken to be so between them.
  std::vector<std::pair<int, int>> open{{0, most > least ? steps : 0}};
  while (!open.empty()) {
    const auto [low, high] = open.back();
    open.pop_back();
    if (at(low)->cuts == at(high)->cuts || high - low <= finest_step) continue;
    open.insert(open.end(), {{low, (low + high) / 2}, {(low + high) / 2, high}});
  }
  std::vector<Partition> partitions;
  for (const auto& entry : found) add_if_new(partitions, *entry.second);
  return partitions;
}

Partitions folded_partition(const Draft& draft, const std::vector<int>& devices, partition::SkipEnds ends) {
  if (devices.size() % 2 != 0) {
    return Infeasible{fmt::format("{} stages cannot be mirrored in pairs; use an even number, or --partition balanced",
                                  devices.size())};
  }
  const Job& job = draft.job;
  const model::JobCosts& costs = draft.costs;
  const bool varies = varies_weight(job.settings) && ends == partition::SkipEnds::same_pair;
  const network::Transfer hop = varies ? network::Transfer() : costs.slowest_neighbour_route();
  const double weight = job.settings.communication_weight;
  const std::tuple key(times_key(draft, devices), ends, varies, weight, hop.latency, hop.seconds_per_byte);
  return costs.memos().get(key, [&]() -> Partitions {
    partition::FoldCosts fold_costs;
    for (const int device : devices) fold_costs.kind_of.push_back(costs.speed_class(device));
    for (int device = 0; device < costs.devices(); ++device) {
      if (costs.speed_class(device) == std::ssize(fold_costs.sums))
        fold_costs.sums.push_back(partition::running_sums(transformed(costs.layers(device), &LayerTime::forward)));
    }
    const std::vector<int> points = partition::cut_points(job.workload, job.settings.exportable);
    const auto cut = [&](std::vector<double> sending) -> Outcome<Partition> {
      fold_costs.sending = std::move(sending);
      const Outcome<partition::Fold> fold = partition::fold_partition(job.workload, points, fold_costs, ends);
      if (!fold) return fold.why();
      return Partition{
          fold->cuts,
          fold->exact ? "" : "The model has too many layers for an exact fold, so only some cuts were tried."};
    };
    const std::vector<double> bytes = model::crossing_bytes(job.workload, {EdgeKind::residual});
    if (varies)
      return at_every_weight(bytes, fold_costs.sums.front().back() / static_cast<double>(devices.size()), cut);
    const Outcome<Partition> fold =
        cut(transformed(bytes, [&](double sent) { return weight * hop.seconds(sent * costs.samples_per_gpu()); }));
    if (!fold) return fold.why();
    return std::vector{*fold};
  });
}

/// The shares of the memory for which AdaPipe's program is run: all of it, and then less, in steps that are the same
/// number of bytes whatever the GPUs have. More memory thus keeps the cuts that less had. A large program gets few.
std::vector<double> memory_shares(const Draft& draft, double points) {
  constexpr double steps_per_doubling = 4, most_stage_fits = 1.5e5, widest_range = 16;
  const model::LayerSums sums(draft.costs, draft.planned.plan);
  const int layers = draft.job.workload.layer_count(), devices = draft.costs.devices();
  const double usable = draft.costs.usable_bytes(0), parameters = sums.static_bytes(0, layers);
  const double most = parameters + devices * sums.kept_bytes(0, layers);
  const double least = std::max(parameters, most / devices / widest_range) / devices;
  const double fits = points * (2 + (devices - 2) * points / 2);
  std::vector shares{1.0};
  if (usable <= 0 || least <= 0) return shares;
  for (auto step = static_cast<int>(std::floor(steps_per_doubling * std::log2(std::min(usable, most))));; --step) {
    const double bytes = std::exp2(step / steps_per_doubling);
    if (bytes < least || (shares.size() > 1 && static_cast<double>(shares.size()) * fits > most_stage_fits))
      return shares;
    shares.push_back(bytes / usable);
  }
}

/// Sets of devices, as a weight for each, whose messages to the next may be the slow ones: all, and those that leave a
/// node.
std::vector<std::vector<double>> slow_senders(const Job& job) {
  const plan::Mesh mesh = model::mesh_of(job.settings);
  const auto node = [&](int device) {
    return job.engine.platform().gpus[first_gpu(mesh.layout, mesh.pp, mesh.dp, mesh.cp * mesh.tp, 0, device)].node;
  };
  std::vector<std::vector<double>> sets(2, std::vector(mesh.pp, 1.0));
  for (int device = 0; device + 1 < mesh.pp; ++device) sets[1][device] = node(device) != node(device + 1) ? 1 : 0;
  if (std::ranges::count(sets[1], 0) % (mesh.pp - 1) == 0) sets.pop_back();
  return sets;
}

}  // namespace

Partitions balanced_partition(const Draft& draft, const std::vector<int>& devices) {
  const std::optional<RecomputeRule> rule = draft.job.settings.recompute;
  const bool adapts = model::follows_memory(rule);
  Partitions partitions = balanced_under(adapts ? std::nullopt : rule, draft, devices);
  if (!partitions || !adapts) return partitions;
  // So it fits wherever `full` does.
  Partition under_full = balanced_under(RecomputeRule::full, draft, devices)->front();
  under_full.fallback = true;
  add_if_new(*partitions, under_full);
  return partitions;
}

Partitions skip_aware_partition(const Draft& draft, const std::vector<int>& devices) {
  return folded_partition(draft, devices, partition::SkipEnds::same_pair);
}

Partitions memory_aware_partition(const Draft& draft, const std::vector<int>& devices) {
  const Settings& settings = draft.job.settings;
  const Plan& plan = draft.planned.plan;
  const int in_flight = settings.in_flight.value_or(model::unlimited);
  const auto usable = transformed(devices, [&](int device) { return draft.costs.usable_bytes(device); });
  const std::vector<std::vector<double>> senders = slow_senders(draft.job);
  Plan outline = plan;
  outline.layout = {};
  const std::tuple key(times_key(draft, devices), plan::digest(outline), usable, senders, settings.recompute, in_flight,
                       varies_weight(settings));
  return draft.costs.memos().get(key, [&]() -> Partitions {
    const std::vector<int> points = partition::cut_points(draft.job.workload, settings.exportable);
    partition::StageFitter fit;
    std::vector<double> slow;
    const auto cut = [&](const std::vector<double>& sending) -> Outcome<Partition> {
      const Outcome<partition::Cuts> cuts =
          partition::memory_aware_cuts(points, settings.pp, settings.microbatches, [&](int stage, int first, int end) {
            partition::FittedStage fitted = fit(stage, first, end);
            fitted.forward += slow[stage] * sending[end - 1];
            fitted.backward += first > 0 ? slow[stage - 1] * sending[first - 1] : 0;
            return fitted;
          });
      if (!cuts) return cuts.why();
      const bool exact = std::ssize(points) <= partition::most_adaptive_points + 1;
      return Partition{*cuts, exact ? "" : "The model has too many layers to try every cut, so only some were tried."};
    };
    std::vector<double> bytes = model::sent_bytes(draft.job.workload, plan.skips);
    if (!varies_weight(settings)) std::ranges::fill(bytes, 0);
    double compute_seconds = 0;
    for (const LayerTime& time : draft.costs.layers(0)) compute_seconds += time.forward / settings.pp;
    const bool many_points = points.size() > 40;
    std::vector<Partition> partitions;
    for (const double share :
         varies_weight(settings) ? memory_shares(draft, static_cast<double>(points.size())) : std::vector{1.0}) {
      fit = partition::stage_fitter(draft.costs, plan, in_flight, model::follows_memory(settings.recompute), share);
      for (const std::vector<double>& weights : std::span(senders).last(many_points ? 1 : senders.size())) {
        slow = weights;
        const Partitions found = at_every_weight(bytes, compute_seconds, cut, many_points ? 3 : 1);
        if (!found) return found.why();
        for (const Partition& one : *found) add_if_new(partitions, one);
      }
    }
    // The program does not see all messages, so its cuts can fail to fit where plain ones do.
    const Partitions balanced = balanced_partition(draft, devices);
    for (Partition plain : *balanced) {
      plain.fallback = plain.fallback || !varies_weight(settings);
      if (plain.fallback) plain.note = "AdaPipe's cuts did not fit with their messages, so balanced ones were taken.";
      add_if_new(partitions, plain);
    }
    return partitions;
  });
}

Partitions partition_by_rule(const Draft& draft, const std::vector<int>& devices, const Partitioner& own) {
  const int stages = static_cast<int>(devices.size());
  if (stages == 1) return std::vector{Partition{}};
  switch (draft.job.settings.partition) {
    case PartitionRule::blockwise:
      return as_partitions(partition::blockwise_cuts(draft.job.workload, stages));
    case PartitionRule::unet_blocks:
      return as_partitions(partition::unet_block_cuts(draft.job.workload, stages));
    case PartitionRule::mirrored:
      return folded_partition(draft, devices, partition::SkipEnds::mirrored);
    case PartitionRule::balanced:
      break;
  }
  return own(draft, devices);
}

}  // namespace bubblesim::pipeline
