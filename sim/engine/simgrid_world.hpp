#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "sim/graph/task_graph.hpp"
#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::engine {

/// SimGrid, set up so that flows share links exactly max-min and pay no latency. One per process, ever.
class SimGridWorld final : public Network {
 public:
  /// Times count from the start of the run.
  struct Listener {
    std::function<void(Nanoseconds time)> wake;
    std::function<void(int tag, Nanoseconds time)> flow_ended;
  };

  explicit SimGridWorld(const Platform& platform);
  ~SimGridWorld() override;

  /// The links that are assumed to lead to host memory follow the declared ones from the start.
  const std::vector<Link>& links() const override;
  std::ptrdiff_t declared_links() const;
  const Platform& platform() const;
  const Route& route(int from, int to) override;

  /// Wakes `listener` at time 0, and returns when no flow and no alarm is left. False if the clock has gone so far
  /// that a fresh process would have rounded differently; the run must then be repeated in one.
  bool run(const Listener& listener);

  /// Sets the one alarm, unless it is set for no later than `time`.
  void wake_by(Nanoseconds time);
  /// `route` is the flow's own, or any other list of links, such as that of SharedSlots.
  void start_flow(const Flow& flow, const Route& route, double bytes, int tag);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bubblesim::engine
