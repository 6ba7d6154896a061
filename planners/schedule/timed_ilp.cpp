#include "planners/schedule/timed_ilp.hpp"

#include <algorithm>
#include <map>

#include "planners/model/replay.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/schedule/integer_program.hpp"

namespace bubblesim::schedule {
namespace {

/// Times are in units of a hundredth of the incumbent's. Variable t is the start of task t.
class TimedModel {
 public:
  TimedModel(const model::ScheduleProblem& problem, const TimedOrders& incumbent)
      : problem_(problem),
        passes_(model::passes_of(problem)),
        unit_(incumbent.seconds / 100),
        tasks_(problem.task_count()),
        on_device_(problem.devices.size()) {
    const model::HeadsAndTails margins = model::heads_and_tails(problem, passes_);
    model::Replay replay(problem);
    replay.run(incumbent.orders);
    for (int device = 0; device < problem.device_count(); ++device) {
      for (int step = 0; step < std::ssize(incumbent.orders[device]); ++step) {
        const Action& action = incumbent.orders[device][step];
        const int pass = problem.pass_of(action);
        const double length = passes_[pass].seconds / unit_;
        const double start = replay.end_of({device, step}) / unit_ - length;
        const double tail = margins.tail[pass] / unit_ + (problem.microbatches - 1 - action.microbatch) * length;
        const double earliest = std::min(start, margins.head[pass] / unit_ + action.microbatch * length);
        tasks_[id(pass, action.microbatch)] = {
            action, pass, step, length, earliest, std::max(start, 100 - tail - length), tail, start};
        on_device_[device].push_back(id(pass, action.microbatch));
      }
    }
    for (const Task& task : tasks_) {
      program_.add_real(task.earliest, task.latest + 1e-7);
      incumbent_.push_back(task.start);
    }
    end_ = program_.add_real(std::min(100.0, model::schedule_bound(problem) / unit_), 101, 1);
    incumbent_.push_back(100);
    for (const std::vector<int>& own : on_device_) add_binaries(own);
  }

  int binaries() const { return static_cast<int>(binaries_.size()); }

  IntegerProgram::Solution solve(int nodes) {
    for (int t = 0; t < std::ssize(tasks_); ++t) add_precedences(t);
    for (const std::vector<int>& own : on_device_) {
      for (int t : own) add_device_rows(t, own);
    }
    IntegerProgram::Solution solution = program_.solve(nodes, incumbent_);
    solution.bound *= unit_;
    return solution;
  }

  Orders orders_from(const std::vector<double>& values) const {
    Orders orders;
    for (const std::vector<int>& own : on_device_) {
      std::vector<std::pair<double, int>> middles;
      middles.reserve(own.size());
      for (int t : own) middles.emplace_back(values[t] + tasks_[t].length / 2, t);
      std::ranges::sort(middles);
      orders.emplace_back();
      for (const auto& middle : middles) orders.back().push_back(tasks_[middle.second].action);
    }
    return orders;
  }

 private:
  struct Task {
    Action action;
    int pass = 0, step = 0;
    double length = 0, earliest = 0, latest = 0, tail = 0;
    double start = 0;  ///< In the incumbent, like `step`.
  };
  /// A constant plus terms.
  struct Sum {
    double constant = 0;
    std::vector<IntegerProgram::Term> terms;
  };

  int id(int pass, int microbatch) const { return pass * problem_.microbatches + microbatch; }

  /// Whether dependencies, or the time that the incumbent leaves, put `a` before `b`.
  bool must_precede(const Task& a, const Task& b) const {
    const bool upstream = a.pass == b.pass || a.pass <= passes_[b.pass].before;
    return (upstream && a.action.microbatch <= b.action.microbatch) || b.earliest + b.length > a.latest + 1e-6;
  }

  void add_binaries(const std::vector<int>& own) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = i + 1; j < own.size(); ++j) {
        if (must_precede(tasks_[own[i]], tasks_[own[j]])) continue;
        binaries_[{own[i], own[j]}] = program_.add_binary();
        incumbent_.push_back(1);
      }
    }
  }

  /// Adds `factor` if `a` runs before `b`. A binary is 1 if its two tasks keep the incumbent's order.
  void add_if_before(int a, int b, double factor, Sum& sum) const {
    const bool kept = tasks_[a].step < tasks_[b].step;
    const auto binary = binaries_.find(kept ? std::pair(a, b) : std::pair(b, a));
    if (binary == binaries_.end()) {
      sum.constant += kept ? factor : 0;
      return;
    }
    sum.constant += kept ? 0 : factor;
    sum.terms.push_back({binary->second, kept ? factor : -factor});
  }

  void require(const Sum& sum, double least) { program_.add_row(least - sum.constant, sum.terms); }
  void require_gap(int earlier, int later, double gap) {
    program_.add_row(tasks_[earlier].length + gap, {{later, 1}, {earlier, -1}});
  }

  void add_precedences(int t) {
    const Task& task = tasks_[t];
    const model::Pass& pass = passes_[task.pass];
    if (pass.before >= 0) require_gap(id(pass.before, task.action.microbatch), t, 0);
    if (task.action.microbatch > 0) require_gap(t - 1, t, 0);
    if (task.action.microbatch + 1 == problem_.microbatches) require_gap(t, end_, task.tail);
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const model::Delivery& sent = problem_.deliveries[d];
      require_gap(t, id(sent.to, task.action.microbatch), (sent.latency + sent.seconds) / unit_);
    }
  }

  void add_device_rows(int t, const std::vector<int>& own) {
    const Task& task = tasks_[t];
    Sum idle_before{0, {{t, 1}}};
    Sum idle_after{-task.length, {{end_, 1}, {t, -1}}};
    Sum room;
    double head = task.earliest;
    double tail = task.tail;
    for (int o : own) {
      if (o == t) continue;
      const Task& other = tasks_[o];
      head = std::min(head, other.earliest);
      tail = std::min(tail, other.tail);
      add_if_before(o, t, -other.length, idle_before);
      add_if_before(t, o, -other.length, idle_after);
      if (other.action.kind != ActionKind::input_grad)
        add_if_before(o, t, other.action.kind == ActionKind::forward ? -1 : 1, room);
      // If the other goes first, this one starts after it ends.
      const double most = other.latest + other.length - task.earliest + 1e-6;
      if (most <= 1e-6 || other.pass == task.pass) continue;
      Sum apart{most, {{t, 1}, {o, -1}}};
      add_if_before(o, t, -most, apart);
      if (apart.terms.size() > 2 || apart.constant == 0) require(apart, other.length);
    }
    // The first two follow from the rest, and make the relaxation much tighter.
    require(idle_before, head);
    require(idle_after, tail);
    if (task.action.kind == ActionKind::forward && problem_.in_flight < std::ssize(own))
      require(room, 1 - problem_.in_flight);
  }

  const model::ScheduleProblem& problem_;
  std::vector<model::Pass> passes_;
  double unit_;
  std::vector<Task> tasks_;
  std::vector<std::vector<int>> on_device_;  ///< In the incumbent's order.
  std::map<std::pair<int, int>, int> binaries_;
  IntegerProgram program_;
  std::vector<double> incumbent_;
  int end_ = 0;
};

}  // namespace

std::optional<SolvedSchedule> solve_timed(const model::ScheduleProblem& problem, const TimedOrders& incumbent,
                                          int nodes, int most_binaries) {
  if (problem.task_count() > most_binaries || incumbent.seconds <= 0) return std::nullopt;
  TimedModel model(problem, incumbent);
  if (model.binaries() > most_binaries) return std::nullopt;
  const IntegerProgram::Solution solution = model.solve(nodes);
  if (solution.values.empty()) return std::nullopt;
  SolvedSchedule solved{incumbent, solution.bound};
  Orders orders = model.orders_from(solution.values);
  const double seconds = model::Replay(problem).run(orders);
  if (seconds < incumbent.seconds * (1 - 1e-9) && model::peak_in_flight(orders) <= problem.in_flight)
    solved.schedule = {std::move(orders), seconds};
  return solved;
}

}  // namespace bubblesim::schedule
