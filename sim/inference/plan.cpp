#include "sim/inference/plan.hpp"

#include <algorithm>

namespace bubblesim::inference {
namespace {

bool is_approximate(const Operation& operation, const InferencePlan& plan) {
  const auto reads_any = [&](const auto& matches) {
    return std::ranges::any_of(operation.reads, [&](int read) { return matches(plan.operations[read]); });
  };
  if (operation.kind == Operation::Kind::update) {
    return plan.guidance && !reads_any([](const Operation& pass) { return pass.branches != Branches::conditional; });
  }
  if (operation.kind != Operation::Kind::pass) return false;
  return is_stale(operation.context) || reads_any([&](const Operation& source) {
           return source.kind == Operation::Kind::pass && source.step < operation.step;
         });
}

}  // namespace

double samples_per_gpu(const Operation& pass) {
  return batch_of(pass.branches) / static_cast<double>(pass.shares() * pass.patch.count);
}

std::vector<int> approximate_step_numbers(const InferencePlan& plan) {
  std::vector<bool> approximate(plan.steps);
  for (const Operation& operation : plan.operations) {
    if (is_approximate(operation, plan)) approximate[operation.step] = true;
  }
  std::vector<int> steps;
  for (int step = 0; step < plan.steps; ++step) {
    if (approximate[step]) steps.push_back(step);
  }
  return steps;
}

}  // namespace bubblesim::inference
