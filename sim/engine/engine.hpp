#pragma once

#include <cstdint>
#include <memory>
#include <shared_mutex>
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
  explicit Engine(Platform&& platform);
  ~Engine() override;

  const std::vector<Link>& links() const override { return links_; }
  const Route& route(int from, int to) override;
  void prepare_routes(const std::vector<Flow>& flows) override;

  /// A graph's timeline is the same to the nanosecond whatever ran before it.
  Timeline run(const TaskGraph& graph, Shortcuts shortcuts = Shortcuts::on);

  /// Threads may share an engine, and this many of them then run graphs at once. Call it before they start, and again
  /// once they have ended. If they copy to host memory, ask for one such route before they start, too.
  void set_concurrency(int runs);

 private:
  struct Crew;

  std::unique_ptr<ChildProcess> start_worker();
  void list_assumed_links();
  /// Returns `exchange(channel, worker)`, and forgets a worker that failed in it or gave no answer.
  template <class Exchange>
  bool ask(const Exchange& exchange);
  const Route* known_route(int from, int to) const;
  void fetch_routes(const std::vector<Flow>& pairs);

  std::unique_ptr<Crew> crew_;
  std::vector<Link> links_;
  std::vector<Link> assumed_links_;  ///< To host memory, until something is copied and they join `links_`.
  mutable std::shared_mutex routes_mutex_;
  std::unordered_map<std::int64_t, Route> routes_;
};

}  // namespace bubblesim
