#include "sim/plan/exportable.hpp"

#include "sim/plan/routing.hpp"

namespace bubblesim {

std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload) {
  for (const Send& send : route_tensors(workload, plan).sends) {
    if (!send.backward && send.last_user != send.stage + 1) {
      return "PyTorch sends only between neighbouring stages, and this plan sends directly; use --skips relay";
    }
  }
  int next = 0;
  for (const Action& action : plan.orders[plan.stages.back().device]) {
    if (action.kind == ActionKind::forward && action.stage == plan.stage_count() - 1 && action.microbatch != next++) {
      return "PyTorch needs the last stage to run its forwards in microbatch order";
    }
  }
  return std::nullopt;
}

}  // namespace bubblesim
