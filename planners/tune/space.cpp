#include "planners/tune/space.hpp"

#include <algorithm>

#include "planners/pipeline/draft.hpp"
#include "sim/core/limits.hpp"
#include "sim/cost/unmodelled.hpp"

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

/// The keys of its longest attention; 0 if it does not say.
double sequence_length(const Workload& workload) {
  double tokens = 0;
  for (const Layer& layer : workload.layers) {
    for (const Op& op : layer.ops) tokens = std::max(tokens, op.kind == OpKind::attention ? op.depth : 0);
  }
  return tokens;
}

/// The rings to try at `cp`. There are none if the tokens cannot be shared that many ways.
std::vector<int> ring_lengths(const SearchSpace& space, const Workload& workload, int cp) {
  const int in_node = std::max(1, node_size(space.engine->platform()) / workload.tensor_parallel);
  std::vector<int> rings = divisors_of(cp);
  std::erase_if(rings, [&](int ring) {
    return ring != space.ring.value_or(ring) || cost::context_fault(workload, {.cp = cp, .ring = ring});
  });
  const auto local = std::ranges::find_if(rings, [&](int ring) { return in_node % (cp / ring) == 0; });
  std::vector<int> chosen;
  for (auto ring = rings.begin(); ring != rings.end(); ++ring) {
    if (ring == rings.begin() || ring == local || *ring == cp) chosen.push_back(*ring);
  }
  // A strategy then says why what the user fixed has no plan.
  if (chosen.empty() && space.cp) chosen.push_back(space.ring.value_or(1));
  return chosen;
}

std::vector<int> context_widths(const SearchSpace& space, const Workload& workload, int global_batch) {
  if (space.cp) return {*space.cp};
  if (space.settings.exportable || !cost::describes_spatial_traffic(workload)) return {space.ring.value_or(1)};
  const int groups = std::max(1, space.engine->platform().gpu_count() / workload.tensor_parallel);
  const double most = global_batch < groups ? groups : sequence_length(workload) / least_tokens_per_gpu;
  std::vector<int> widths = divisors_of(groups);
  std::erase_if(widths, [&](int cp) { return cp > std::max<double>(most, space.ring.value_or(1)); });
  return widths;
}

/// All GPUs, and then those of 1, 2, 4, … nodes, largest first: on a slow network fewer nodes can be faster.
std::vector<int> gpu_counts(const SearchSpace& space) {
  const Platform& platform = space.engine->platform();
  const int node = node_size(platform), counted = space.counts_nodes ? most_counted_nodes * node : 0;
  std::vector<int> counts;
  for (int count = node; count < platform.gpu_count(); count += count < counted ? node : count) counts.push_back(count);
  counts.push_back(platform.gpu_count());
  std::ranges::reverse(counts);
  return counts;
}

/// `groups` is the number of workers that the platform holds.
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
std::vector<std::pair<int, int>> degree_choices(const SearchSpace& space, int worker_gpus, int global_batch,
                                                bool beside_data_parallel) {
  std::vector<std::pair<int, int>> choices;
  for (int gpus : gpu_counts(space)) {
    const int groups = gpus / worker_gpus;
    if (groups == 0) continue;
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
  // These two recompute nothing wherever the strategy's first order fits.
  RecomputeChoices rules{RecomputeRule::blocks, RecomputeRule::adaptive};
  if (std::ranges::any_of(workload.layers, [](const Layer& layer) { return selective_recompute(layer).any(); }))
    rules.emplace_back(RecomputeRule::selective);
  rules.emplace_back(RecomputeRule::full);
  return rules;
}

/// Data parallelism has its own, which the bounds must not take from the user.
std::vector<std::optional<Sharding>> sharding_choices(const SearchSpace& space, const Settings& settings) {
  if (!space.strategy->pipelined) return {std::nullopt};
  if (settings.sharding || space.strategy->expensive) return {settings.sharding};
  if (!pipeline::may_shard_unasked(settings)) return {Sharding::none};
  return {Sharding::none, Sharding::optimizer};
}

std::vector<std::optional<SkipRouting>> skip_choices(const SearchSpace& space, const Workload& workload,
                                                     const Settings& settings) {
  if (space.strategy->expensive || settings.pp == 1 || !pipeline::may_send_skips_directly(workload, settings))
    return {settings.skips};
  return {std::nullopt, SkipRouting::direct};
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
  const int ranks = model::mesh_of(settings).data_ranks();
  const auto is_hybrid = [&](int size) { return size > 1 && size < ranks; };
  ShardGroups groups;
  if (space.named || is_hybrid(in_node)) groups.emplace_back();
  for (const int size : divisors_of(ranks)) {
    if (is_hybrid(size) && size != in_node) groups.emplace_back(size);
  }
  return groups;
}

/// Each of `variants` with each of the values.
template <class Member, class Values>
void vary(std::vector<Candidate>& variants, Member Candidate::*member, const Values& values) {
  std::vector<Candidate> varied;
  for (const Candidate& variant : variants) {
    for (const auto& value : values) varied.emplace_back(variant).*member = value;
  }
  variants = std::move(varied);
}

/// `shape` has the degrees, and the space's own choices for the rest.
void add_shape(Candidate shape, const RecomputeChoices& rules, int global_batch, std::vector<Candidate>& candidates) {
  const SearchSpace& space = *shape.space;
  const int samples = global_batch / shape.dp;
  Settings asked = shape.job().settings;
  std::vector<Candidate> variants;
  for (int size : divisors_of(samples)) {
    asked.microbatch_size = size;
    asked.microbatches = samples / size;
    if (size != space.microbatch_size.value_or(size) ||
        asked.microbatches != space.microbatches.value_or(asked.microbatches))
      continue;
    if (size > limits::microbatch_size || asked.microbatches > limits::microbatches) continue;
    const Outcome<Settings> settings = settings_for(*space.strategy, asked);
    if (!settings) continue;
    if (variants.empty()) {
      shape.pp = settings->pp;
      shape.dp = settings->dp;
      variants = {shape};
      vary(variants, &Candidate::layout, layout_choices(space, *settings));
      vary(variants, &Candidate::shard_group, shard_group_choices(space, *settings));
      vary(variants, &Candidate::sharding, sharding_choices(space, *settings));
      vary(variants, &Candidate::skips, skip_choices(space, *shape.workload, *settings));
      vary(variants, &Candidate::recompute, rules);
    }
    for (Candidate& variant : variants) {
      variant.microbatch_size = size;
      variant.microbatches = settings->microbatches;
      candidates.push_back(variant);
    }
  }
}

}  // namespace

int Candidate::complexity() const {
  const bool sharded_pipeline = strategy().pipelined && sharding.value_or(Sharding::none) != Sharding::none;
  const std::array extras{tp > 1, cp > 1, sharded_pipeline, shard_group.has_value(), skips == SkipRouting::direct};
  // No trainer can be told which units of which layers to recompute.
  constexpr int of_adapting = 2;
  return strategy().complexity + static_cast<int>(std::ranges::count(extras, true)) +
         (recompute == RecomputeRule::adaptive ? of_adapting : 0);
}

Job Candidate::job(std::shared_ptr<Memos> memos) const {
  Job job{*workload, *space->engine, space->settings, std::nullopt, std::move(memos)};
  Settings& s = job.settings;
  std::tie(s.pp, s.dp, s.tp, s.cp, s.ring, s.microbatch_size, s.microbatches) =
      std::tie(pp, dp, tp, cp, ring, microbatch_size, microbatches);
  std::tie(s.shard_group, s.layout, s.recompute, s.sharding, s.skips) =
      std::tie(shard_group, layout, recompute, sharding, skips);
  if (!strategy().pipelined) s.cuts.clear();
  return job;
}

std::vector<Candidate> list_candidates(const std::vector<SearchSpace>& spaces, int global_batch) {
  const auto data_parallel =
      std::ranges::find(spaces, false, [](const SearchSpace& space) { return space.strategy->pipelined; });
  std::vector<Candidate> candidates;
  for (const SearchSpace& space : spaces) {
    Candidate shape{.space = &space,
                    .shard_group = space.settings.shard_group,
                    .sharding = space.settings.sharding,
                    .skips = space.settings.skips};
    // On one GPU there is nothing to shard.
    const bool repeats = !space.named && !space.strategy->pipelined && space.family != data_parallel->family;
    for (const int tp : tensor_widths(space)) {
      const Outcome<Workload>& workload = space.workload(tp);
      if (!workload) continue;
      shape.workload = &*workload;
      shape.tp = tp;
      const RecomputeChoices rules = recompute_choices(space, *workload);
      for (const int cp : context_widths(space, *workload, global_batch)) {
        shape.cp = cp;
        const std::vector<int> rings = ring_lengths(space, *workload, cp);
        for (const auto& [pp, dp] : degree_choices(space, cp * tp, global_batch, data_parallel != spaces.end())) {
          if (repeats && pp * dp * cp == 1) continue;
          shape.pp = pp;
          shape.dp = dp;
          shape.shape = candidates.empty() ? 0 : candidates.back().shape + 1;
          for (const int ring : rings) {
            shape.ring = ring;
            add_shape(shape, rules, global_batch, candidates);
          }
        }
      }
    }
  }
  return candidates;
}

}  // namespace bubblesim::tune
