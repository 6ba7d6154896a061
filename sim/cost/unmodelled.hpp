#pragma once

#include <optional>
#include <string>

#include "sim/plan/mesh.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::cost {

/// Why the workload's tokens cannot be shared as in `mesh` in training, if they cannot.
std::optional<std::string> context_fault(const Workload& workload, const plan::Mesh& mesh);

/// Why one of the platform's GPU types cannot run the workload's products, if one cannot.
std::optional<std::string> arithmetic_fault(const Workload& workload, const Platform& platform);

/// The combination in the plan's settings that is not modelled, if there is one, with its remedy. It reads neither
/// stages nor orders; `mesh` gives the number of devices.
std::optional<std::string> unmodelled(const Plan& plan, const plan::Mesh& mesh, const Workload& workload,
                                      const Platform& platform);

}  // namespace bubblesim::cost
