#include "cli/training/degrees.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/variants.hpp"
#include "sim/core/limits.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim {
namespace {

int default_pp(int groups, std::optional<int> dp, const std::vector<int>& cuts) {
  if (const int stages = static_cast<int>(cuts.size()) + 1;
      stages > 1 && stages * std::int64_t{dp.value_or(1)} <= groups)
    return stages;
  if (dp) return std::max(1, groups / *dp);
  int pp = 4;
  while (groups % pp != 0) --pp;
  return pp;
}

void resolve_degrees(const Options& options, const Platform& platform, bool pipelined, Settings& settings) {
  const std::optional<int> dp = options.integer("dp", 1, limits::gpus);
  settings.tp = options.integer("tp", 1, limits::gpus).value_or(1);
  const int groups = std::max(1, platform.gpu_count() / settings.tp);
  settings.pp = options.integer("pp", 1, limits::gpus).value_or(pipelined ? default_pp(groups, dp, settings.cuts) : 1);
  settings.dp = dp.value_or(std::max(1, groups / settings.pp));
  if (const std::int64_t gpus = std::int64_t{settings.pp} * settings.dp * settings.tp; gpus > platform.gpu_count()) {
    throw InputError(
        options.place(dp                  ? "dp"
                      : options.has("pp") ? "pp"
                                          : "tp"),
        fmt::format("pp {} × dp {} × tp {} needs {} GPUs, and {} has {}; lower one of them or use a larger platform",
                    settings.pp, settings.dp, settings.tp, gpus, platform.name, platform.gpu_count()));
  }
}

void resolve_batch(const Options& options, Settings& settings) {
  const std::optional<int> size = options.integer("microbatch-size", 1, limits::microbatch_size);
  const std::optional<int> count = options.integer("microbatches", 1, limits::microbatches);
  settings.microbatch_size = size.value_or(1);
  settings.microbatches = count.value_or(4 * settings.pp);
  const std::optional<int> global = options.integer("global-batch", 1, std::numeric_limits<int>::max());
  if (!global) return;
  const auto refuse = [&](const std::string& why) { throw InputError(options.place("global-batch"), why); };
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

void check_contradictions(const Options& options, const Platform& platform, const Settings& settings) {
  if (!settings.cuts.empty() && settings.partition != PartitionRule::balanced && !is_override(options.place("cuts"))) {
    throw InputError(options.place("cuts"), fmt::format("contradicts --partition {}; give one of the two",
                                                        name_of(partition_rules, settings.partition)));
  }
  for (const GpuProfile& gpu : platform.types) {
    if (settings.reserve.usable(gpu.memory_bytes) > 0) return;
  }
  throw InputError(options.place("reserve"),
                   fmt::format("leaves no memory on the GPUs of {}; lower it", platform.name));
}

}  // namespace

OptionGroup degree_options() {
  return {"Parallelism and batch",
          {{"pp", "N", "GPUs per pipeline (default: what --dp leaves, or else up to 4)"},
           {"dp", "N", "Replicas (default: as many as the platform holds)"},
           {"tp", "N", "Tensor-parallel width (default 1)"},
           {"microbatch-size", "N", "Samples per microbatch (default 1)"},
           {"microbatches", "N", "Microbatches per replica and iteration (default 4 × pp)"},
           {"global-batch", "N", "Samples per iteration: dp × microbatches × microbatch size"}}};
}

Settings training_settings(const Options& options, const Platform& platform, bool pipelined) {
  Settings settings = strategy_settings(options);
  resolve_degrees(options, platform, pipelined, settings);
  resolve_batch(options, settings);
  check_contradictions(options, platform, settings);
  // Before a strategy spends memory on orders: every device runs a forward and a backward per microbatch.
  check_task_count(2.0 * settings.pp * settings.dp * settings.microbatches);
  return settings;
}

void check_cuts(const Settings& settings, const Workload& workload, const Options& options) {
  if (settings.cuts.empty()) return;
  if (const int stages = static_cast<int>(settings.cuts.size()) + 1;
      stages % settings.pp != 0 && !options.has("schedule")) {
    throw InputError(options.place("cuts"), fmt::format("{} stages contradict pp {}; give {} for a stage per GPU",
                                                        stages, settings.pp, counted(settings.pp - 1, "cut")));
  }
  if (settings.cuts.back() < workload.layer_count()) return;
  throw InputError(options.place("cuts"),
                   fmt::format("there is no layer {}; the last of {} is {} ('bubblesim workload' lists them)",
                               settings.cuts.back(), workload.name, workload.layer_count() - 1));
}

}  // namespace bubblesim
