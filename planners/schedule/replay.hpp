#pragma once

#include <vector>

#include "planners/schedule/problem.hpp"

namespace bubblesim {

/// Times orders in a ScheduleProblem, under its rule for transfers. It keeps its buffers between calls. The problem
/// must outlive it.
class Replay {
 public:
  /// An action, by its place in its device's order.
  struct Step {
    int device = -1, index = 0;
  };

  explicit Replay(const ScheduleProblem& problem);

  /// The iteration's seconds, or infinity if the orders deadlock. They must hold every action once. Limits are not
  /// checked. If the problem is split, they may also hold whole backwards.
  double run(const Orders& orders);

  // Of the last run, unless it deadlocked.
  double end_of(Step step) const { return done_[step.device][step.index].end; }
  /// The mean end of the actions, which tells apart orders that take equally long.
  double mean_end() const { return sum_of_ends_ / static_cast<double>(problem_.task_count()); }
  /// The actions that determined the time, last first.
  void critical_path(std::vector<Step>& path) const;

 private:
  /// A time, and the action whose end led to it.
  struct Cause {
    double time = 0;
    Step step;

    void raise(const Cause& other) {
      if (other.time > time) *this = other;
    }
  };
  struct Done {
    double end = 0;
    Step cause;
  };
  struct Device {
    int next = 0;
    Cause free, reduced;
  };

  int task(int pass, int microbatch) const { return pass * problem_.microbatches + microbatch; }
  void reset(const Orders& orders);
  /// Runs the device's next action once `ready`, and returns its end.
  Cause execute(int device, const Action& action, const Cause& ready);
  Cause deliver(int delivery, const Cause& leaves);
  bool advance(int device, const std::vector<Action>& order);
  void run_rendezvous(const Orders& orders);

  const ScheduleProblem& problem_;
  std::vector<Pass> passes_;
  std::vector<int> pair_of_;  ///< Per delivery, the index in `pair_free_` of its two devices.
  std::vector<Cause> pair_free_;
  std::vector<Cause> ready_;  ///< Per task.
  std::vector<char> finished_;
  std::vector<int> released_;  ///< Per stage.
  std::vector<Device> devices_;
  std::vector<std::vector<Done>> done_;
  double sum_of_ends_ = 0;
  Cause last_;
};

}  // namespace bubblesim
