#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/engine/engine.hpp"
#include "sim/workload/workload.hpp"
#include "study/request/request.hpp"

namespace bubblesim::inline request {

/// Split `tp` ways. Throws InputError if the request names no workload.
Outcome<Workload> requested_workload(const Request& request, int tp);
/// With the request's changes to its links, and the constants of its stack.
Platform requested_platform(const Request& request);

/// The engines and workloads that requests name, each loaded once. References stay valid until `trim`.
class Resources {
 public:
  Engine& engine(const Request& request);
  /// Split `tp` ways.
  const Outcome<Workload>& workload(const Request& request, int tp = 1);

  /// Forgets what is loaded if it has grown large. Call it between the points of a long run.
  void trim();

 private:
  std::map<std::string, std::unique_ptr<Engine>> engines_;
  std::map<std::pair<std::string, int>, Outcome<Workload>> workloads_;
};

}  // namespace bubblesim::inline request
