#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/network/routed_platform.hpp"

namespace bubblesim {

inline namespace core {
class ChildProcess;
}

/// A platform loaded into SimGrid. SimGrid allows one platform per process and aborts on bad input, so it lives in a
/// child process, and any number of engines can exist side by side. Do not use an engine across a fork.
class Engine final : public RoutedPlatform {
 public:
  /// Throws InputError if SimGrid refuses the platform, or if a link override matches nothing.
  explicit Engine(const Platform& platform);
  ~Engine() override;

  const std::vector<Link>& links() const override { return links_; }
  const Route& route(int from, int to) override;

  /// A graph's timeline is the same to the nanosecond whatever ran before it.
  Timeline run(const TaskGraph& graph, Shortcuts shortcuts = Shortcuts::on);

 private:
  void start_worker();
  void list_assumed_links();
  /// Returns `exchange(channel)`, and forgets a worker that failed in it.
  template <class Exchange>
  auto ask(const Exchange& exchange);

  std::unique_ptr<ChildProcess> worker_;
  std::vector<Link> links_;
  std::vector<Link> assumed_links_;  ///< To host memory, until something is copied and they join `links_`.
  std::unordered_map<std::int64_t, Route> routes_;
};

}  // namespace bubblesim
