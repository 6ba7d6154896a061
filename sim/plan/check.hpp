#pragma once

#include <optional>
#include <string>

#include "sim/plan/plan.hpp"
#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// What is wrong with a plan, in one line that ends with the remedy.
struct PlanFault {
  std::string message;
  int device = -1;  ///< The device whose order is at fault, if it is one.
};

/// Whether every action runs once, on its stage's device, and in an order that cannot deadlock. Names the device and
/// step at fault, or the cycle of a deadlock. Reads only the stages' devices, the orders and the microbatch count.
std::optional<PlanFault> check_orders(const Plan& plan);

/// `check_orders`, and that the plan suits the workload and the platform.
std::optional<PlanFault> check_plan(const Plan& plan, const Workload& workload, const Platform& platform);

}  // namespace bubblesim
