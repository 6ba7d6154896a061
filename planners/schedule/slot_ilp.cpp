#include "planners/schedule/slot_ilp.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace bubblesim::schedule {
namespace {

/// Per stage, its set of collocated stages. Sets count up from 0 in order of their first stage.
std::vector<int> collocation_sets(const SlotProblem& problem) {
  std::vector<int> sets(problem.stages);
  std::iota(sets.begin(), sets.end(), 0);
  for (const auto& [a, b] : problem.collocated) std::ranges::replace(sets, int{sets[b]}, int{sets[a]});
  std::map<int, int> numbers;
  for (int& set : sets) set = numbers.try_emplace(set, static_cast<int>(numbers.size())).first->second;
  return sets;
}

class SlotModel {
 public:
  explicit SlotModel(const SlotProblem& problem)
      : problem_(problem),
        sets_(collocation_sets(problem)),
        passes_(2 * problem.stages),
        slack_(problem.horizon - passes_ - problem.microbatches + 1) {
    for (int microbatch = 0; microbatch < problem.microbatches; ++microbatch) {
      for (int pass = 0; pass < passes_; ++pass) add_task(pass, microbatch);
    }
    for (int microbatch = 0; microbatch < problem.microbatches; ++microbatch) {
      for (int pass = 0; pass < passes_; ++pass) {
        if (pass > 0) add_precedence(task(pass - 1, microbatch), task(pass, microbatch));
        if (microbatch > 0) add_precedence(task(pass, microbatch - 1), task(pass, microbatch));
        add_collocation(task(pass, microbatch),
                        task(static_cast<int>(std::ranges::find(sets_, sets_[stage_of(pass)]) - sets_.begin()), 0));
      }
    }
    for (int device = 0; device < problem.devices; ++device) {
      for (int slot = 0; slot < problem.horizon; ++slot) add_capacity(device, slot);
    }
  }

  SlotSchedule solve(int nodes) const {
    const IntegerProgram::Solution solution = program_.solve(nodes);
    if (solution.values.empty()) return {solution.status};
    std::vector<Cell> chosen;
    for (const std::vector<Cell>& cells : tasks_) {
      std::ranges::copy_if(cells, std::back_inserter(chosen),
                           [&](const Cell& cell) { return solution.values[cell.variable] > 0.5; });
    }
    std::ranges::stable_sort(chosen, [](const Cell& a, const Cell& b) { return a.slot < b.slot; });
    SlotSchedule schedule{solution.status, chosen.back().slot + 1, std::vector<int>(problem_.stages),
                          Orders(problem_.devices)};
    for (const Cell& cell : chosen) {
      schedule.placement[cell.action.stage] = cell.device;
      schedule.orders[cell.device].push_back(cell.action);
    }
    return schedule;
  }

 private:
  struct Cell {
    Action action;
    int device = 0, slot = 0, variable = 0;
  };
  using Terms = std::vector<IntegerProgram::Term>;

  int stage_of(int pass) const { return std::min(pass, passes_ - 1 - pass); }
  const std::vector<Cell>& task(int pass, int microbatch) const { return tasks_[microbatch * passes_ + pass]; }

  template <class Test>
  static void add_terms(const std::vector<Cell>& cells, double factor, Terms& terms, const Test& test) {
    for (const Cell& cell : cells) {
      if (test(cell)) terms.push_back({cell.variable, factor});
    }
  }

  /// A task has as many others before it and after it as its place in the chain and among the microbatches says.
  void add_task(int pass, int microbatch) {
    const Action action{pass < problem_.stages ? ActionKind::forward : ActionKind::backward, stage_of(pass),
                        microbatch};
    const int set = sets_[action.stage];
    const bool placed = std::ranges::max(sets_) < problem_.devices;
    const bool last = pass + 1 == passes_ && microbatch + 1 == problem_.microbatches;
    std::vector<Cell>& cells = tasks_.emplace_back();
    for (int slot = pass + microbatch; slot <= pass + microbatch + slack_; ++slot) {
      for (int device = placed ? set : 0; device <= std::min(set, problem_.devices - 1); ++device) {
        cells.push_back({action, device, slot, program_.add_binary(last ? slot + 1 : 0)});
      }
    }
    Terms once;
    add_terms(cells, 1, once, [](const Cell&) { return true; });
    program_.add_row(1, once, 1);
  }

  void add_precedence(const std::vector<Cell>& earlier, const std::vector<Cell>& later) {
    for (int slot = later.front().slot; slot < later.back().slot; ++slot) {
      Terms terms;
      add_terms(earlier, 1, terms, [&](const Cell& cell) { return cell.slot < slot; });
      add_terms(later, -1, terms, [&](const Cell& cell) { return cell.slot <= slot; });
      program_.add_row(0, terms);
    }
  }

  void add_collocation(const std::vector<Cell>& cells, const std::vector<Cell>& leader) {
    if (&cells == &leader) return;
    for (int device = cells.front().device; device < cells.back().device; ++device) {
      Terms terms;
      add_terms(cells, 1, terms, [&](const Cell& cell) { return cell.device == device; });
      add_terms(leader, -1, terms, [&](const Cell& cell) { return cell.device == device; });
      program_.add_row(0, terms, 0);
    }
  }

  void add_capacity(int device, int slot) {
    Terms running, held;
    for (const std::vector<Cell>& cells : tasks_) {
      add_terms(cells, 1, running, [&](const Cell& cell) { return cell.device == device && cell.slot == slot; });
      add_terms(cells, cells.front().action.kind == ActionKind::forward ? 1 : -1, held,
                [&](const Cell& cell) { return cell.device == device && cell.slot <= slot; });
    }
    if (running.size() > 1) program_.add_row(-IntegerProgram::no_limit, running, 1);
    if (problem_.in_flight < problem_.stages * problem_.microbatches)
      program_.add_row(-IntegerProgram::no_limit, held, problem_.in_flight);
  }

  const SlotProblem& problem_;
  std::vector<int> sets_;
  int passes_;
  int slack_;
  std::vector<std::vector<Cell>> tasks_;
  IntegerProgram program_;
};

}  // namespace

SlotSchedule solve_slots(const SlotProblem& problem, int nodes) {
  if (problem.horizon < 2 * problem.stages + problem.microbatches - 1) return {SolverStatus::infeasible};
  return SlotModel(problem).solve(nodes);
}

}  // namespace bubblesim::schedule
