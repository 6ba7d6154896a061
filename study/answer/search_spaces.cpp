#include "study/answer/search_spaces.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "sim/core/limits.hpp"
#include "sim/cost/layer_costs.hpp"
#include "study/answer/training.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::answer {
namespace {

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

tune::SearchSpace search_space(const Request& request, Resources& resources) {
  Engine& engine = resources.engine(request);
  tune::SearchSpace space{
      .strategy = &strategy_of(request),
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
      .named = request.strategies.has_value(),
      .counts_nodes = request.deadline && request.objective == Objective::cost && request.charge != Charge::all};
  if (const Outcome<Workload>& workload = space.workload(space.tp.value_or(1)))
    check_cuts(space.settings, *workload, request);
  return space;
}

/// As a glob that survives in a list of strategies.
std::string glob_for(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return std::string_view(",+:=").find(c) != std::string_view::npos; }, '?');
  return name;
}

/// Values of `--leave-out` worth trying: the GPUs of the slowest types, or of equals the smallest; and their whole
/// nodes.
std::vector<std::string> laggards(const Platform& platform, const Workload& workload) {
  constexpr std::size_t most_types = 3;
  const cost::WorkerCosts costs(workload, platform, 1, {});
  std::vector<int> types(platform.types.size());
  std::iota(types.begin(), types.end(), 0);
  std::ranges::stable_sort(types, {}, [&](int type) {
    return std::pair(-costs.of_types({type}).total_seconds(), platform.types[type].memory_bytes);
  });
  std::vector<std::string> lists;
  for (std::size_t count = 1; count < types.size() && count <= most_types; ++count) {
    const auto lags = [&](const Gpu& gpu) { return std::count(types.begin(), types.begin() + count, gpu.type) > 0; };
    std::set<int> with_laggards, with_others;
    for (const Gpu& gpu : platform.gpus) (lags(gpu) ? with_laggards : with_others).insert(gpu.node);
    std::vector<std::string> gpus, nodes;
    for (const int node : with_laggards) {
      nodes.push_back(glob_for(platform.nodes[node]));
      if (!with_others.contains(node)) gpus.push_back(nodes.back());
    }
    for (const Gpu& gpu : platform.gpus) {
      if (lags(gpu) && with_others.contains(gpu.node)) gpus.push_back(glob_for(gpu.host));
    }
    lists.push_back(join(gpus, "+"));
    if (nodes.size() < platform.nodes.size() && std::ranges::count(lists, join(nodes, "+")) == 0)
      lists.push_back(join(nodes, "+"));
  }
  return lists;
}

}  // namespace

int tuning_batch(const Request& request) {
  if (request.degrees.global_batch) return static_cast<int>(*request.degrees.global_batch);
  throw InputError("--global-batch is missing; give the samples per iteration, so that every plan does the same work");
}

SearchSpaces::SearchSpaces(const Request& request, Resources& resources) {
  for (const Request& variant : tuning_variants(request)) add(variant, families_++, resources);
  for (int family = 0; family < families_; ++family) {
    const Request& whole = requests_[family];
    const Platform& platform = spaces_[family].engine->platform();
    const Outcome<Workload>& workload = spaces_[family].workload(whole.degrees.tp.value_or(1));
    if (!workload || platform.types.size() == 1 || whole.has("leave-out")) continue;
    try {
      for (const std::string& list : laggards(platform, *workload)) {
        Request fewer = whole;
        fewer.read(&PlatformRequest::leave_out, list);
        fewer.variant.label += ":leave-out=" + list;
        add(fewer, family, resources);
      }
    } catch (const InputError&) {
      continue;  // Too few GPUs are left for the degrees that the user fixed.
    }
  }
}

void SearchSpaces::add(const Request& request, int family, Resources& resources) {
  check_fixed_degrees(request, resources.engine(request).platform());
  spaces_.push_back(search_space(requests_.emplace_back(request), resources));
  spaces_.back().family = family;
}

}  // namespace bubblesim::answer
