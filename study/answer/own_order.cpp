#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "planners/pipeline/pipeline.hpp"
#include "planners/recompute/blocks.hpp"
#include "sim/core/files.hpp"
#include "sim/cost/unmodelled.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/schedule_csv.hpp"
#include "study/answer/training.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::answer {
namespace {

namespace fs = std::filesystem;

/// A bare word is a preset's name, even if a folder has it too.
bool names_a_file(const std::string& value, const fs::path& folder) {
  std::error_code ignored;
  return value.find('/') != std::string::npos ? fs::exists(folder / value, ignored)
                                              : fs::is_regular_file(folder / value, ignored);
}

bool same_source(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return a == b || fs::equivalent(a, b, ignored);
}

void adopt_option(Request& request, const Option& option, const std::vector<std::string>& stored,
                  const std::string& file) {
  const Options own = request.given;
  if (own.has(option.name) && !option.repeats) return;
  request.given.erase(option.name);
  for (const std::string& value : stored) request.read(option, value, {.file = file, .key = option.name});
  for (const Given& value : own.all(option.name)) request.read(option, value.text, value.place);
}

bool gives_another(const Request& request, const plan::PlanInputs& stored, const std::string& source) {
  return stored.contains(source) && request.has(source) &&
         !same_source(request.given.required(source), stored.at(source).back());
}

/// What the stored option belongs to, if the request replaces that: "workload", "platform" or "GPU".
std::optional<std::string> replaced_owner(const Request& request, const plan::PlanInputs& stored,
                                          const std::string& option) {
  if (std::ranges::count(workload_options().options, option, &Option::name) > 0)
    return gives_another(request, stored, "workload") ? std::optional("workload") : std::nullopt;
  if (std::ranges::count(platform_options().options, option, &Option::name) == 0) return std::nullopt;
  if (gives_another(request, stored, "platform") || (stored.contains("platform") && request.has("gpu")) ||
      (stored.contains("gpu") && request.has("platform")))
    return "platform";
  // Another GPU goes into the same nodes and network.
  if ((option == "speed" || option == "memory" || option == "price") && gives_another(request, stored, "gpu"))
    return "GPU";
  return std::nullopt;
}

/// Adds a plan's stored inputs to `request`, whose own win. The options of a workload, a platform or a GPU that
/// `request` replaces are left out, with a warning.
void adopt_inputs(Request& request, plan::PlanInputs stored, const std::string& file) {
  const std::vector<OptionGroup> groups{workload_options(),
                                        platform_options(),
                                        run_length_options(),
                                        {.options = {*find_option(training_groups(), "reserve")}}};
  const std::vector<Option> known = options_in(groups);
  for (const auto& input : stored) row_named(known, input.first, "key", {.file = file, .key = "inputs"});

  const fs::path folder = fs::path(file).parent_path();
  for (auto& [name, values] : stored) {
    if (find_option(groups, name)->presets && !folder.empty() && names_a_file(values.back(), folder))
      values.back() = folder / values.back();
  }
  const Request own = request;
  for (const Option& option : known) {
    const auto found = stored.find(option.name);
    if (found == stored.end()) continue;
    const std::optional<std::string> owner = replaced_owner(own, stored, option.name);
    // Nobody is surprised to lose the platform or the cluster that they have just replaced.
    const bool evident = owner == "platform" && (option.name == "platform" || describes_cluster(option.name));
    if (!owner) {
      adopt_option(request, option, found->second, file);
    } else if (!own.has(option.name) && !evident) {
      warn(fmt::format("{} was made with --{} {}, which is left out for another {}", file, option.name,
                       join(found->second, " "), *owner));
    }
  }
}

void fix_degree(Request& request, std::optional<int> Degrees::*degree, const char* name, int value,
                const std::string& file) {
  if (const int given = (request.degrees.*degree).value_or(value); given != value) {
    throw InputError(request.place(name),
                     fmt::format("{} contradicts {}, which has {}; leave the option out", given, file, value));
  }
  request.set(degree, value, {.file = file, .key = name});
}

void refuse_options(const Request& request, std::initializer_list<const char*> names, const std::string& file) {
  for (const char* name : names) {
    if (request.has(name))
      throw InputError(request.place(name),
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
  if (follows(selective_recompute)) return RecomputeRule::selective;
  if (follows(per_op_recompute)) return RecomputeRule::per_op;
  return recompute::count_of_first_blocks(workload, plan) ? RecomputeRule::blocks : RecomputeRule::adaptive;
}

Result answer_saved_plan(const std::string& file, Request& request, Resources& resources) {
  const plan::PlanFile saved(read_text(file), file);
  request.variant = {"plan", file};
  const Plan& outline = saved.outline();
  refuse_options(request, {"cuts", "partition", "recompute", "in-flight", "chunks", "waves"}, file);
  adopt_inputs(request, saved.inputs(), file);
  fix_degree(request, &Degrees::pp, "pp", outline.pp(), file);
  fix_degree(request, &Degrees::tp, "tp", outline.tp, file);
  fix_degree(request, &Degrees::microbatches, "microbatches", outline.microbatches, file);
  // Options that leave the order valid are what-ifs on the plan.
  const auto suggest = [&](const char* name, auto member, auto value) {
    if (!request.has(name)) request.set(member, value, {.file = file, .key = name});
  };
  suggest("dp", &Degrees::dp, outline.dp);
  if (!request.degrees.global_batch) suggest("microbatch-size", &Degrees::microbatch_size, outline.microbatch_size);
  suggest("cp", &Degrees::cp, outline.cp);
  if (request.degrees.cp == outline.cp) suggest("ring", &Degrees::ring, outline.ring);
  suggest("offload", &Settings::offload, outline.offload);
  suggest("swap-blocks", &Settings::swap_blocks, outline.swap_blocks);
  suggest("step-in-backward", &Settings::step_in_backward, outline.step_in_backward);
  suggest("layout", &Settings::layout, outline.layout);
  suggest("transfers", &Settings::transfers, outline.transfers);
  suggest("bucket", &Settings::bucket_bytes, outline.bucket_bytes);
  if (outline.shard_group > 0) suggest("shard-group", &Settings::shard_group, outline.shard_group);
  suggest("sharding-style", &Settings::sharding_style, outline.sharding_style);

  Engine& engine = resources.engine(request);
  Settings settings = training_settings(request, engine.platform(), true);
  const Outcome<Workload>& workload = resources.workload(request, outline.tp);
  if (!workload) throw InputError({file}, "the plan was made for another workload: " + workload.why().reason);
  Plan stored = saved.plan_for(*workload);

  settings.skips = settings.skips.value_or(stored.skips);
  settings.sharding = settings.sharding.value_or(stored.sharding);
  Plan plan = model::plan_outline(settings, stored.sharding);
  plan.stages = std::move(stored.stages);
  plan.orders = std::move(stored.orders);
  plan.recompute = std::move(stored.recompute);
  settings.recompute = recompute_rule_of(plan, *workload);
  for (int stage = 1; stage < plan.stage_count(); ++stage) settings.cuts.push_back(plan.stages[stage].first_layer);
  Planned planned{std::move(plan), settings};
  pipeline::take_sharding(planned);
  if (const auto fault = check_plan(planned.plan, *workload, engine.platform()))
    throw InputError({file}, fault->message);
  if (const auto fault = cost::unmodelled(planned.plan, plan::mesh_of(planned.plan), *workload, engine.platform()))
    throw InputError({file}, *fault);
  return training_result(request, std::move(planned), *workload, engine);
}

Result answer_schedule(const std::string& file, Request& request, Resources& resources) {
  auto schedule = plan::parse_schedule(read_text(file), file);
  request.variant = {"schedule", file};
  refuse_options(request, {"in-flight", "chunks", "waves"}, file);
  fix_degree(request, &Degrees::pp, "pp", static_cast<int>(schedule.orders.size()), file);
  fix_degree(request, &Degrees::microbatches, "microbatches", schedule.microbatches, file);

  Engine& engine = resources.engine(request);
  const Settings settings = training_settings(request, engine.platform(), true);
  const Outcome<Workload>& workload = resources.workload(request, settings.tp);
  if (!workload) return infeasible_result(request, settings, workload.why());
  check_cuts(settings, *workload, request);
  if (!settings.cuts.empty() && settings.cuts.size() + 1 != schedule.devices.size()) {
    throw InputError(request.place("cuts"),
                     fmt::format("{} has {}; give {}", file, counted(std::ssize(schedule.devices), "stage"),
                                 counted(std::ssize(schedule.devices) - 1, "cut")));
  }
  Outcome<Planned> planned =
      plan_for_orders({*workload, engine, settings}, schedule.devices, std::move(schedule.orders));
  if (!planned) return infeasible_result(request, settings, planned.why());
  return training_result(request, std::move(*planned), *workload, engine);
}

}  // namespace

std::optional<Result> answer_own_order(Request& request, Resources& resources) {
  if (request.plan && request.schedule)
    throw InputError(request.place("schedule"), "contradicts --plan; give one of the two");
  if (request.plan) return answer_saved_plan(*request.plan, request, resources);
  if (request.schedule) return answer_schedule(*request.schedule, request, resources);
  return std::nullopt;
}

plan::PlanInputs inputs_to_store(const Request& request, const std::string& file) {
  plan::PlanInputs inputs;
  for (const Option& option : options_in(input_groups())) {
    if (!request.has(option.name)) continue;
    inputs[option.name] =
        option.repeats ? request.given.texts(option.name) : std::vector{request.given.required(option.name)};
    std::string& value = inputs[option.name].back();
    std::error_code ignored;
    if (!option.presets || !fs::exists(value, ignored) || fs::path(value).is_absolute()) continue;
    if (!names_a_file(value, {}) && !fs::exists(fs::path(value) / "config.json", ignored)) continue;
    const std::string relative = fs::proximate(value, fs::absolute(file).parent_path(), ignored);
    value = relative.find('/') == std::string::npos ? "./" + relative : relative;
  }
  const Reserve& reserve = request.training.reserve;
  if (reserve.bytes > 0) {
    inputs["reserve"] = {fmt::format("{:.0f} B", reserve.bytes)};
  } else if (reserve.fraction != Reserve{}.fraction) {
    inputs["reserve"] = {fmt::format("{:.12g}%", 100 * reserve.fraction)};
  }
  return inputs;
}

}  // namespace bubblesim::answer
