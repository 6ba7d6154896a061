#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

class ChildProcess;

/// Whether transfers that have their links to themselves are priced as delays. The times are the same either way,
/// to within rounding; `off` exists to show that.
enum class Shortcuts : std::uint8_t { on, off };

/// A platform loaded into SimGrid. SimGrid allows one platform per process and aborts on bad input, so it lives in a
/// child process, and any number of engines can exist side by side. Do not use an engine across a fork.
class Engine final : public Network {
 public:
  /// Throws InputError if SimGrid refuses the platform, or if a link override matches nothing.
  explicit Engine(const Platform& platform);
  ~Engine() override;

  const Platform& platform() const { return platform_; }
  const std::vector<Link>& links() const override { return links_; }
  const Route& route(int from, int to) override;
  /// `ring_edges` of these GPUs, remembered.
  const std::vector<Flow>& rings(const std::vector<int>& gpus);

  /// A graph's timeline is the same to the nanosecond whatever ran before it.
  Timeline run(const TaskGraph& graph, Shortcuts shortcuts = Shortcuts::on);

 private:
  void start_worker();
  /// Returns `exchange(channel)`, and forgets a worker that failed in it.
  template <class Exchange>
  auto ask(const Exchange& exchange);

  Platform platform_;
  std::unique_ptr<ChildProcess> worker_;
  std::vector<Link> links_;
  std::unordered_map<std::int64_t, Route> routes_;
  std::map<std::vector<int>, std::vector<Flow>> rings_;
};

}  // namespace bubblesim
