#include "planners/tune/space.hpp"

#include <algorithm>

#include "planners/model/job_costs.hpp"
#include "sim/core/limits.hpp"

namespace bubblesim::tune {
namespace {

/// Ascending.
std::vector<int> divisors_of(int number) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor != number / divisor) divisors.push_back(number / divisor);
  }
  std::ranges::sort(divisors);
  return divisors;
}

int node_size(const Platform& platform) {
  return static_cast<int>(std::ranges::count(platform.gpus, platform.gpus.front().node, &Gpu::node));
}

std::vector<int> tensor_widths(const SearchSpace& space) {
  if (space.tp) return {*space.tp};
  if (space.settings.exportable) return {1};
  return divisors_of(node_size(space.engine->platform()));
}

/// All GPUs, and then those of 1, 2, 4, … nodes, largest first: on a slow network fewer nodes can be faster.
std::vector<int> gpu_counts(const Platform& platform) {
  std::vector<int> counts;
  for (int count = node_size(platform); count < platform.gpu_count(); count *= 2) counts.push_back(count);
  counts.push_back(platform.gpu_count());
  std::ranges::reverse(counts);
  return counts;
}

/// `groups` is the number of tensor-parallel groups that the platform holds.
std::vector<int> pipeline_depths(const SearchSpace& space, int groups, bool beside_data_parallel) {
  if (!space.strategy->pipelined)
    return space.pp.value_or(1) == 1 || space.named ? std::vector{space.pp.value_or(1)} : std::vector<int>{};
  std::vector<int> depths = divisors_of(groups);
  if (space.dp) depths = {groups / *space.dp};
  if (space.pp) depths = {*space.pp};
  const int least = space.named && (space.pp || !beside_data_parallel) ? 1 : 2;
  std::erase_if(depths, [&](int pp) { return pp < least; });
  return depths;
}

/// The most replicas, up to `room`, that can share the batch.
std::optional<int> replica_count(const SearchSpace& space, int room, int global_batch) {
  const std::int64_t fixed = std::int64_t{space.microbatch_size.value_or(1)} * space.microbatches.value_or(1);
  const bool exact = space.microbatch_size && space.microbatches;
  for (int dp = std::min(room, space.dp.value_or(room)); dp >= space.dp.value_or(1); --dp) {
    if (exact ? dp * fixed == global_batch : global_batch % (dp * fixed) == 0) return dp;
  }
  return std::nullopt;
}

/// Pairs of pp and dp.
std::vector<std::pair<int, int>> degree_choices(const SearchSpace& space, int tp, int global_batch,
                                                bool beside_data_parallel) {
  std::vector<std::pair<int, int>> choices;
  for (int gpus : gpu_counts(space.engine->platform())) {
    const int groups = gpus / tp;
    for (int pp : pipeline_depths(space, groups, beside_data_parallel)) {
      const std::optional<int> dp = replica_count(space, groups / pp, global_batch);
      if (dp && std::ranges::count(choices, std::pair(pp, *dp)) == 0) choices.emplace_back(pp, *dp);
    }
  }
  return choices;
}

using RecomputeChoices = std::vector<std::optional<RecomputeRule>>;

RecomputeChoices recompute_choices(const SearchSpace& space, const Workload& workload) {
  if (space.settings.recompute || space.strategy->chooses_recompute) return {space.settings.recompute};
  // Adaptive recomputation is none wherever that fits.
  RecomputeChoices rules{RecomputeRule::adaptive};
  if (std::ranges::any_of(workload.layers, [](const Layer& layer) { return selective_recompute(layer).any(); }))
    rules.emplace_back(RecomputeRule::selective);
  rules.emplace_back(RecomputeRule::full);
  return rules;
}

std::vector<Layout> layout_choices(const SearchSpace& space, const Settings& settings) {
  if (space.layout) return {*space.layout};
  if (settings.pp == 1 || settings.dp == 1) return {Layout::dp_inside};
  return {Layout::dp_inside, Layout::pp_inside};
}

using ShardGroups = std::vector<std::optional<int>>;

/// A strategy that shards in nodes also tries every other group. With groups of one or of all replicas it is the same
/// as another strategy, so that is left to a user who names it.
ShardGroups shard_group_choices(const SearchSpace& space, const Settings& settings) {
  if (!space.strategy->shards_in_nodes || settings.shard_group) return {settings.shard_group};
  const int in_node = model::mesh_of(settings).shard_group_in_node(space.engine->platform());
  const auto is_hybrid = [&](int size) { return size > 1 && size < settings.dp; };
  ShardGroups groups;
  if (space.named || is_hybrid(in_node)) groups.emplace_back();
  for (const int size : divisors_of(settings.dp)) {
    if (is_hybrid(size) && size != in_node) groups.emplace_back(size);
  }
  return groups;
}

/// `shape` has the degrees.
void add_shape(const SearchSpace& space, Candidate shape, int global_batch, std::vector<Candidate>& candidates) {
  const int samples = global_batch / shape.job.settings.dp;
  const RecomputeChoices rules = recompute_choices(space, shape.job.workload);
  Settings asked = shape.job.settings;
  for (int size : divisors_of(samples)) {
    asked.microbatch_size = size;
    asked.microbatches = samples / size;
    if (size != space.microbatch_size.value_or(size) ||
        asked.microbatches != space.microbatches.value_or(asked.microbatches))
      continue;
    if (size > limits::microbatch_size || asked.microbatches > limits::microbatches) continue;
    const Outcome<Settings> settings = settings_for(*shape.strategy, asked);
    if (!settings) continue;
    shape.job.settings = *settings;
    const ShardGroups groups = shard_group_choices(space, *settings);
    for (Layout layout : layout_choices(space, *settings)) {
      for (const std::optional<RecomputeRule>& rule : rules) {
        for (const std::optional<int>& group : groups) {
          shape.job.settings.layout = layout;
          shape.job.settings.recompute = rule;
          shape.job.settings.shard_group = group;
          candidates.push_back(shape);
        }
      }
    }
  }
}

}  // namespace

std::vector<Candidate> list_candidates(const std::vector<SearchSpace>& spaces, int global_batch) {
  const bool beside_data_parallel =
      std::ranges::any_of(spaces, [](const SearchSpace& space) { return !space.strategy->pipelined; });
  std::vector<Candidate> candidates;
  for (int index = 0; index < std::ssize(spaces); ++index) {
    const SearchSpace& space = spaces[index];
    Settings settings = space.settings;
    // Data parallelism has its own sharding, which the bounds must not take from the user.
    if (!space.strategy->pipelined) settings.sharding.reset();
    for (int tp : tensor_widths(space)) {
      const Outcome<Workload>& workload = space.workload(tp);
      if (!workload) continue;
      for (const auto& [pp, dp] : degree_choices(space, tp, global_batch, beside_data_parallel)) {
        settings.pp = pp;
        settings.dp = dp;
        settings.tp = tp;
        const int shape = candidates.empty() ? 0 : candidates.back().shape + 1;
        add_shape(space,
                  {index,
                   shape,
                   space.strategy,
                   space.strategy->expensive && !space.named,
                   {*workload, *space.engine, settings}},
                  global_batch, candidates);
      }
    }
  }
  return candidates;
}

}  // namespace bubblesim::tune
