#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/metrics/metrics.hpp"

namespace bubblesim::metrics {

/// A chain of tasks from time 0 to the end of the run, each of which started when the one before it ended.
std::vector<TaskId> critical_path(const TaskGraph& graph, const Timeline& timeline);

/// What the critical path spends its time on.
enum class Cause : std::uint8_t {
  compute,  ///< As much of its compute as the busiest GPU has to do anyway.
  warm_up,  ///< The rest of its compute: filling and draining the pipeline, and waiting for other stages.
  transfers,
  gradient_reduction,
  weight_gather,
  tensor_parallel,
  host_copies,
};
constexpr std::array<Named<Cause>, 7> causes{{{"compute", Cause::compute},
                                              {"warm_up", Cause::warm_up},
                                              {"transfers", Cause::transfers},
                                              {"gradient_reduction", Cause::gradient_reduction},
                                              {"weight_gather", Cause::weight_gather},
                                              {"tensor_parallel", Cause::tensor_parallel},
                                              {"host_copies", Cause::host_copies}}};

struct Bottleneck {
  std::array<double, causes.size()> shares{};  ///< By cause; they add up to 1.
  Cause cause = Cause::compute;                ///< The largest.
  std::string sentence;                        ///< Names it, and the runner-up if that matters.
};

/// `whole` is what the sentence calls the run: "iteration" or "latency".
Bottleneck find_bottleneck(const TaskGraph& graph, const Timeline& timeline, const Metrics& metrics, Engine& engine,
                           std::string_view whole);

}  // namespace bubblesim::metrics
