#pragma once

#include <map>
#include <memory>
#include <string>

#include "cli/frame/options.hpp"
#include "sim/engine/engine.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// The engines and workloads that options name, each loaded once. References stay valid until `trim`.
class Resources {
 public:
  /// Of `--platform` and `--link`.
  Engine& engine(const Options& options);
  /// Of `--workload` and its options, split `tp` ways.
  const Outcome<Workload>& workload(const Options& options, int tp = 1);

  /// Forgets what is loaded if it has grown large. Call it between the points of a long run.
  void trim();

 private:
  std::map<std::string, std::unique_ptr<Engine>> engines_;
  std::map<std::pair<std::string, int>, Outcome<Workload>> workloads_;
};

}  // namespace bubblesim
