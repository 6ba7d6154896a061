#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "planners/inference/strategies.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {

/// Eight equal layers, which take `pass_seconds` together, and eight GPUs on a free network.
class EvenModel : public ::testing::Test {
 protected:
  using Asked = inference::planning::InferenceSettings;

  static constexpr double pass_seconds = 0.08;
  static constexpr double hidden = 1e6;
  static constexpr double latent = 1e4;
  static constexpr double layer_weights = 2e6;  ///< Bytes.

  EvenModel() {
    model.input_bytes = model.layers.back().output_bytes = latent;
    for (Layer& layer : model.layers) {
      layer.parameters = layer_weights / 2;
      layer.spatial = {.attentions = 1, .heads = 8, .query_bytes = hidden, .key_value_bytes = 2 * hidden};
    }
  }

  Outcome<inference::planning::InferenceRun> run(const std::string& strategy, const Asked& settings) {
    return inference::planning::simulate_inference(strategy, {model, *engine, settings});
  }
  double seconds(const std::string& strategy, const Asked& settings) {
    return run(strategy, settings)->simulation.metrics.seconds;
  }
  double sent(const std::string& strategy, const Asked& settings) {
    const Metrics metrics = run(strategy, settings)->simulation.metrics;
    return metrics.traffic.total() + metrics.collective_bytes;
  }
  double peak(const std::string& strategy, const Asked& settings, MemoryUse use, int gpu = 0) {
    return run(strategy, settings)->simulation.metrics.gpus[gpu].peak.of(use);
  }
  int approximate(const std::string& strategy, const Asked& settings) {
    return approximate_steps(run(strategy, settings)->planned.plan);
  }
  void use_links(double rate) { engine = std::make_unique<Engine>(switched(8, {.rate = rate})); }

  Workload model = chain(std::vector(8, pass_seconds / 8), hidden);
  std::unique_ptr<Engine> engine = std::make_unique<Engine>(switched(8, {.rate = 1e18}));
};

}  // namespace bubblesim::testing
