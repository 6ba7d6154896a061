#include <fmt/core.h>

#include <algorithm>

#include "planners/model/job_costs.hpp"
#include "sim/core/limits.hpp"
#include "sim/graph/graph_builder.hpp"
#include "study/answer/training.hpp"
#include "study/result/known_errors.hpp"

namespace bubblesim::answer {
namespace {

/// Deep enough to show a pipeline's bubble, and shallow enough for small models.
constexpr int deepest_default_pp = 4;
/// Keeps 1F1B's bubble under a fifth of the iteration.
constexpr int default_microbatches_per_stage = 4;

int default_pp(int groups, std::optional<int> dp, const std::vector<int>& cuts) {
  if (const int stages = static_cast<int>(cuts.size()) + 1;
      stages > 1 && stages * std::int64_t{dp.value_or(1)} <= groups)
    return stages;
  if (dp) return std::max(1, groups / *dp);
  int pp = deepest_default_pp;
  while (groups % pp != 0) --pp;
  return pp;
}

void resolve_degrees(const Request& request, const Platform& platform, bool pipelined, Settings& settings) {
  const std::optional<int> dp = request.degrees.dp;
  settings.tp = request.degrees.tp.value_or(1);
  settings.ring = request.degrees.ring.value_or(1);
  settings.cp = request.degrees.cp.value_or(1);
  if (settings.cp % settings.ring != 0) {
    throw InputError(request.place("ring"),
                     fmt::format("{0} does not divide cp {1}; give a --cp that is a multiple of it, such as --cp {0} "
                                 "for a ring alone",
                                 settings.ring, settings.cp));
  }
  const int groups = std::max(1, platform.gpu_count() / settings.tp / settings.cp);
  settings.pp = request.degrees.pp.value_or(pipelined ? default_pp(groups, dp, settings.cuts) : 1);
  settings.dp = dp.value_or(std::max(1, groups / settings.pp));
  if (const plan::Mesh mesh = model::mesh_of(settings); mesh.gpus() > platform.gpu_count()) {
    throw InputError(request.place(dp                   ? "dp"
                                   : request.degrees.pp ? "pp"
                                   : request.degrees.cp ? "cp"
                                                        : "tp"),
                     fmt::format("{} needs {} GPUs, and {} has {}; lower one of them or use a larger platform",
                                 mesh.text(), mesh.gpus(), platform.name, platform.gpu_count()));
  }
}

void resolve_batch(const Request& request, Settings& settings) {
  const std::optional<int> size = request.degrees.microbatch_size;
  std::optional<int> count = request.degrees.microbatches;
  if (settings.step_in_backward && !count && !size) count = 1;
  settings.microbatch_size = size.value_or(1);
  settings.microbatches = count.value_or(settings.step_in_backward ? 1 : default_microbatches_per_stage * settings.pp);
  const std::optional<std::int64_t> global = request.degrees.global_batch;
  if (!global) return;
  const auto refuse = [&](const std::string& why) { throw InputError(request.place("global-batch"), why); };
  const std::int64_t known = std::int64_t{settings.dp} * size.value_or(1) * count.value_or(1);
  const std::string factors =
      fmt::format("dp {}{}{}", settings.dp, count ? " × " + counted(*count, "microbatch", "microbatches") : "",
                  size ? fmt::format(" × microbatch size {}", *size) : "");
  if (size && count) {
    if (known != *global) refuse(fmt::format("{} contradicts {} = {}; leave one of them out", *global, factors, known));
    return;
  }
  if (*global % known != 0)
    refuse(fmt::format("{} is not a multiple of {}; {} would do", *global, factors, (*global / known + 1) * known));
  const std::int64_t rest = *global / known;
  if (rest > (count ? limits::microbatch_size : limits::microbatches)) {
    refuse(count
               ? fmt::format("{} makes microbatches of over {} samples; raise --microbatches", *global,
                             limits::microbatch_size)
               : fmt::format("{} makes over {} microbatches; raise --microbatch-size", *global, limits::microbatches));
  }
  (count ? settings.microbatch_size : settings.microbatches) = static_cast<int>(rest);
}

void check_contradictions(const Request& request, const Platform& platform, const Settings& settings) {
  if (!settings.cuts.empty() && settings.partition != PartitionRule::balanced &&
      !request.variant.overrides.has("cuts")) {
    throw InputError(request.place("cuts"), fmt::format("contradicts --partition {}; give one of the two",
                                                        name_of(partition_rules, settings.partition)));
  }
  for (const GpuProfile& gpu : platform.types) {
    if (settings.reserve.usable(gpu.memory_bytes) > 0) return;
  }
  throw InputError(request.place("reserve"),
                   fmt::format("leaves no memory on the GPUs of {}; lower it", platform.name));
}

}  // namespace

Settings with_defaults(const Request& request) {
  Settings settings = request.training;
  settings.grow_buckets = !request.has("bucket") && request.platform.collectives == CollectiveModel::nccl;
  settings.as_published = request.has("lambda");
  if (!request.has("reserve")) settings.headroom = known_errors().memory;
  return settings;
}

Settings training_settings(const Request& request, const Platform& platform, bool pipelined) {
  Settings settings = with_defaults(request);
  resolve_degrees(request, platform, pipelined, settings);
  resolve_batch(request, settings);
  check_contradictions(request, platform, settings);
  // Before a strategy spends memory on orders: every device runs a forward and a backward per microbatch.
  graph::check_task_count(2.0 * settings.pp * settings.microbatches);
  return settings;
}

void check_cuts(const Settings& settings, const Workload& workload, const Request& request) {
  if (settings.cuts.empty()) return;
  if (const int stages = static_cast<int>(settings.cuts.size()) + 1; stages % settings.pp != 0 && !request.schedule) {
    throw InputError(request.place("cuts"), fmt::format("{} stages contradict pp {}; give {} for a stage per GPU",
                                                        stages, settings.pp, counted(settings.pp - 1, "cut")));
  }
  if (settings.cuts.back() < workload.layer_count()) return;
  throw InputError(request.place("cuts"),
                   fmt::format("there is no layer {}; the last of {} is {} ('bubblesim workload' lists them)",
                               settings.cuts.back(), workload.name, workload.layer_count() - 1));
}

}  // namespace bubblesim::answer
