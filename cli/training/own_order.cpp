#include "cli/training/own_order.hpp"

#include <fmt/core.h>

#include <limits>

#include "cli/training/degrees.hpp"
#include "cli/training/plan_inputs.hpp"
#include "cli/training/training_result.hpp"
#include "sim/core/files.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/schedule_csv.hpp"

namespace bubblesim {
namespace {

void fix_option(Options& options, const std::string& name, int value, const std::string& file) {
  const std::optional<int> given = options.integer(name, 1, std::numeric_limits<int>::max());
  if (given.value_or(value) != value) {
    throw InputError(options.place(name),
                     fmt::format("{} contradicts {}, which has {}; leave the option out", *given, file, value));
  }
  options.set(name, std::to_string(value), {.file = file, .key = name});
}

void refuse_options(const Options& options, std::initializer_list<const char*> names, const std::string& file) {
  for (const char* name : names) {
    if (options.has(name))
      throw InputError(options.place(name),
                       fmt::format("{} settles this; edit the file or leave the option out", file));
  }
}

RecomputeRule recompute_rule_of(const Plan& plan, const Workload& workload) {
  const auto follows = [&](const auto& rule) {
    for (int layer = 0; layer < workload.layer_count(); ++layer) {
      if (plan.recompute_of(layer) != rule(workload.layers[layer])) return false;
    }
    return true;
  };
  if (follows([](const Layer&) { return Recompute{}; })) return RecomputeRule::none;
  if (follows(full_recompute)) return RecomputeRule::full;
  return follows(selective_recompute) ? RecomputeRule::selective : RecomputeRule::adaptive;
}

Result answer_saved_plan(const std::string& file, Options& options, Resources& resources) {
  const PlanFile saved(read_text(file), file);
  const Plan& outline = saved.outline();
  refuse_options(options, {"cuts", "partition", "recompute", "in-flight", "chunks", "waves"}, file);
  adopt_inputs(options, saved.inputs(), file);
  fix_option(options, "pp", outline.pp(), file);
  fix_option(options, "tp", outline.tp, file);
  fix_option(options, "microbatches", outline.microbatches, file);
  // Options that leave the order valid are what-ifs on the plan.
  const auto suggest = [&](const std::string& name, std::string value) {
    if (!options.has(name)) options.set(name, std::move(value), {.file = file, .key = name});
  };
  suggest("dp", std::to_string(outline.dp));
  if (!options.has("global-batch")) suggest("microbatch-size", std::to_string(outline.microbatch_size));
  suggest("layout", name_of(layouts, outline.layout));
  suggest("transfers", name_of(transfer_rules, outline.transfers));
  suggest("bucket", fmt::format("{:.0f} B", outline.bucket_bytes));

  Engine& engine = resources.engine(options);
  Settings settings = training_settings(options, engine.platform(), true);
  const Outcome<Workload>& workload = resources.workload(options, outline.tp);
  if (!workload) throw InputError({file}, "the plan was made for another workload: " + workload.why().reason);
  Plan plan = saved.plan_for(*workload);

  plan.dp = settings.dp;
  plan.microbatch_size = settings.microbatch_size;
  settings.skips = plan.skips = settings.skips.value_or(plan.skips);
  settings.sharding = plan.sharding = settings.sharding.value_or(plan.sharding);
  plan.layout = settings.layout;
  plan.transfers = settings.transfers;
  plan.bucket_bytes = settings.bucket_bytes;
  settings.recompute = recompute_rule_of(plan, *workload);
  for (int stage = 1; stage < plan.stage_count(); ++stage) settings.cuts.push_back(plan.stages[stage].first_layer);
  if (const auto fault = check_plan(plan, *workload, engine.platform())) throw InputError({file}, fault->message);
  return training_result({"plan", file, given_inputs(options)}, {std::move(plan), settings}, *workload, engine);
}

Result answer_schedule(const std::string& file, Options& options, Resources& resources) {
  Schedule schedule = parse_schedule(read_text(file), file);
  refuse_options(options, {"in-flight", "chunks", "waves"}, file);
  fix_option(options, "pp", static_cast<int>(schedule.orders.size()), file);
  fix_option(options, "microbatches", schedule.microbatches, file);

  Engine& engine = resources.engine(options);
  const Settings settings = training_settings(options, engine.platform(), true);
  const ResultName name{"schedule", file, given_inputs(options)};
  const Outcome<Workload>& workload = resources.workload(options, settings.tp);
  if (!workload) return infeasible_result(name, settings, workload.why());
  check_cuts(settings, *workload, options);
  if (!settings.cuts.empty() && settings.cuts.size() + 1 != schedule.devices.size()) {
    throw InputError(options.place("cuts"),
                     fmt::format("{} has {}; give {}", file, counted(std::ssize(schedule.devices), "stage"),
                                 counted(std::ssize(schedule.devices) - 1, "cut")));
  }
  Outcome<Planned> planned =
      plan_for_orders({*workload, engine, settings}, schedule.devices, std::move(schedule.orders));
  if (!planned) return infeasible_result(name, settings, planned.why());
  return training_result(name, std::move(*planned), *workload, engine);
}

}  // namespace

OptionGroup own_order_options() {
  return {"Your own order",
          {{"schedule", "FILE.csv", "Run this order and placement, in PyTorch's compute-only CSV"},
           {"plan", "FILE", "Run a plan that --save-plan wrote"}}};
}

std::optional<Result> answer_own_order(Options& options, Resources& resources) {
  const std::optional<std::string> plan = options.text("plan");
  const std::optional<std::string> schedule = options.text("schedule");
  if (plan && schedule) throw InputError(options.place("schedule"), "contradicts --plan; give one of the two");
  if (plan) return answer_saved_plan(*plan, options, resources);
  if (schedule) return answer_schedule(*schedule, options, resources);
  return std::nullopt;
}

}  // namespace bubblesim
