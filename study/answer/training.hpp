#pragma once

#include <optional>
#include <string>

#include "planners/strategies.hpp"
#include "sim/plan/plan_file.hpp"
#include "study/answer/answer.hpp"

/// The steps that `run`, `compare` and `tune` share.
namespace bubblesim::answer {

/// The request's settings, with those defaults that hold only where it gives no value.
Settings with_defaults(const Request& request);

/// Of a request from `per_strategy`.
const Strategy& strategy_of(const Request& request);

/// The request's settings, with the degrees and the batch resolved. Without `--pp`, a pipeline takes the GPUs that
/// `--dp` leaves, or else up to four; if `pipelined` is false it takes one.
/// Throws InputError if the options contradict each other or the platform.
Settings training_settings(const Request& request, const Platform& platform, bool pipelined);

/// Throws InputError if `--cuts` names a layer that the workload lacks, or does not divide among pp GPUs.
void check_cuts(const Settings& settings, const Workload& workload, const Request& request);

/// Simulates a plan and describes it.
Result training_result(Request request, Planned planned, const Workload& workload, Engine& engine);
Result infeasible_result(Request request, const Settings& settings, const Infeasible& why);

/// The result of the request's saved plan or schedule, if it has one. Adds to `request` what the file fixes, such as pp
/// and the microbatch count, and throws InputError if an option contradicts it.
std::optional<Result> answer_own_order(Request& request, Resources& resources);

/// The options, apart from the plan itself, that a result depends on, to be stored in the plan file `file`. Paths
/// become relative to its folder.
plan::PlanInputs inputs_to_store(const Request& request, const std::string& file);

}  // namespace bubblesim::answer
