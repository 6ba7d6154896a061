#pragma once

#include <vector>

#include "sim/plan/plan.hpp"

namespace bubblesim::plan {

/// Finds a stage's work on a microbatch in its device's order.
class ActionIndex {
 public:
  /// Places in the order, -1 if absent. A whole backward is both `input_grad` and `weight_grad`.
  struct Steps {
    int forward = -1, input_grad = -1, weight_grad = -1;
  };

  /// The plan's stage and microbatch numbers must be in range. Of repeated actions, the last one counts.
  explicit ActionIndex(const Plan& plan)
      : microbatches_(plan.microbatches), steps_(plan.stages.size() * plan.microbatches) {
    for (const std::vector<Action>& order : plan.orders) {
      for (int step = 0; step < std::ssize(order); ++step) {
        const auto [kind, stage, microbatch] = order[step];
        Steps& steps = steps_[stage * microbatches_ + microbatch];
        if (kind == ActionKind::forward) steps.forward = step;
        if (kind == ActionKind::backward || kind == ActionKind::input_grad) steps.input_grad = step;
        if (kind == ActionKind::backward || kind == ActionKind::weight_grad) steps.weight_grad = step;
      }
    }
  }

  const Steps& steps(int stage, int microbatch) const { return steps_[stage * microbatches_ + microbatch]; }

  /// The step that reads and sends the stage's activations or, with `backward`, their gradients.
  int step(int stage, int microbatch, bool backward) const {
    return backward ? steps(stage, microbatch).input_grad : steps(stage, microbatch).forward;
  }

 private:
  std::size_t microbatches_;
  std::vector<Steps> steps_;
};

}  // namespace bubblesim::plan
