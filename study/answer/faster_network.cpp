#include "study/answer/faster_network.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "study/request/warnings.hpp"

namespace bubblesim::answer {
namespace {

/// The rate of the slowest link between nodes, which presets and generated clusters call nic….
std::optional<double> nic_rate_of(const Engine& engine) {
  std::optional<double> rate;
  for (const Link& link : engine.links()) {
    if (link.id.starts_with("nic")) rate = std::min(link.rate, rate.value_or(link.rate));
  }
  return engine.platform().nodes.size() > 1 ? rate : std::nullopt;
}

}  // namespace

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
  network.meets_deadline = then->outlay.meets_deadline;
  const auto &cost = best.outlay.cost_per_million_samples, &cost_then = then->outlay.cost_per_million_samples;
  if (cost && cost_then) network.break_even_price = then->outlay.price.value_or(0) * cost->value / cost_then->value;
  return network;
}

}  // namespace bubblesim::answer
