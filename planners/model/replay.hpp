#pragma once

#include <vector>

#include "planners/model/lanes.hpp"
#include "planners/model/problem.hpp"
#include "sim/cost/segments.hpp"

namespace bubblesim::model {

/// Times orders in a ScheduleProblem, under its rule for transfers and with contention for links. It keeps its buffers
/// between calls. The problem must outlive it.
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

  /// About how many times more a run costs than that of a `rough_problem` without `rendezvous`, for searches to budget
  /// by.
  double relative_cost() const;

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
  /// When something can start, and for how many of its inputs that is not known yet.
  struct Gate {
    Cause open;
    int missing = 0;

    bool pass(const Cause& input) {
      open.raise(input);
      return --missing == 0;
    }
  };
  struct Device {
    int next = 0;  ///< Its step. One past its order's end once only the optimizer is left.
    double computed = 0;
    Cause free;                     ///< Later than `computed` if it waits for its messages,
    int sending = 0;                ///< of which this many have not arrived.
    int issued = 0;                 ///< Collectives of its replicas,
    std::vector<double> collected;  ///< and the ends of those that are over.
    int reducing_across = 0;        ///< All-reduces across shard groups whose end is not known yet.
    Step last_reduced;
    cost::DeviceProgram program;  ///< If the problem is sharded.
    int segment = 0;
    std::vector<double> issued_seconds;  ///< Of the program's collectives so far, each with its links to itself.
  };
  /// One microbatch's delivery.
  struct SentMessage {
    Gate leaves;
    int needed_by = 0;     ///< The task that waits for it.
    int next_posted = -1;  ///< Under `rendezvous`, another that the same task waits for.
  };

  int task(int pass, int microbatch) const { return pass * problem_.microbatches + microbatch; }
  int task(const Action& action) const { return task(problem_.pass_of(action), action.microbatch); }
  /// False if the orders deadlock.
  bool play(const Orders& orders, bool rendezvous);
  void reset(bool rendezvous);
  void post_receives();
  void wake(int device);
  void advance(int device);
  /// False while the action has to wait for a collective.
  bool run_segments(int device, const Action& action, double start);
  /// Starts the program's first `count` collectives.
  void issue(int device, int count);
  void finish(int device, const Action& action, const Cause& start);
  void close(int device);
  void start_collective(int device, double ready, const CollectiveTime& time);
  void end_collective(int device, double end);
  void start_across(int device, double ready, const CollectiveTime& time);
  void release(int delivery, int microbatch, const Cause& cause);
  /// On a lane that competes with no other.
  Cause deliver(int delivery, const Cause& leaves);
  void arrive(int delivery, int microbatch, const Cause& arrival);

  const ScheduleProblem& problem_;
  std::vector<Pass> passes_;
  std::vector<int> lane_of_;  ///< Per delivery. The devices' collectives have the first lanes.
  Lanes lanes_;

  const Orders* orders_ = nullptr;
  std::vector<Cause> lane_free_;
  std::vector<Gate> tasks_;
  std::vector<int> first_posted_;      ///< Per task under `rendezvous`; otherwise empty.
  std::vector<SentMessage> messages_;  ///< Empty unless they can be held up, by contention or by their receiver.
  std::vector<int> backwards_done_;    ///< Per stage.
  std::vector<Device> devices_;
  std::vector<int> awake_;
  std::vector<std::vector<Done>> done_;
  Gate tied_;
  double sum_of_ends_ = 0;
  Cause last_;
};

}  // namespace bubblesim::model
