#include "tests/fuzz/parsers.hpp"

#include <array>

#include "planners/inference/switch.hpp"
#include "planners/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "sim/importer/importer.hpp"
#include "sim/importer/placed_log.hpp"
#include "sim/models/load.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/plan_file.hpp"
#include "sim/plan/schedule_csv.hpp"
#include "sim/platform/profile_file.hpp"
#include "sim/platform/stack_file.hpp"
#include "sim/workload/trace.hpp"
#include "study/answer/training.hpp"
#include "study/request/groups.hpp"
#include "study/sweep/study.hpp"
#include "study/validate/measured_runs.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

const Platform& small_platform() {
  static const Platform platform = switched(4);
  return platform;
}

void read_quantity(const std::string& text) {
  int refusals = 0;
  const std::array parsers{parse_seconds, parse_bytes, parse_rate, parse_flops, parse_count, parse_price};
  for (const auto parser : parsers) {
    try {
      invariant(parser(text, {}) >= 0, "a quantity is negative or not a number");
    } catch (const InputError&) {
      if (++refusals == std::ssize(parsers)) throw;
    }
  }
}

void read_strategies(const std::string& text) {
  for (const Request& request : per_strategy({}, text, names_in(strategies()), training_groups())) {
    answer::training_settings(request, small_platform(), true);
  }
}

void read_trace(const std::string& text) {
  const Workload workload = workload::parse_trace(text, "trace");
  invariant(workload::parse_trace(workload::trace_text(workload), "again").layers.size() == workload.layers.size(),
            "a trace lost layers");
}

void read_schedule(const std::string& text) {
  const Orders orders = plan::parse_schedule(text, "schedule").orders;
  invariant(plan::parse_schedule(plan::schedule_text(orders), "again").orders == orders, "a schedule changed");
}

void read_plan(const std::string& text) {
  Workload workload = chain({1, 1, 1});
  workload.layers[1].units = {{"norm"}};
  check_plan(plan::PlanFile(text, "plan").plan_for(workload), workload, small_platform());
}

void read_platform(const std::string& text) {
  const Platform platform = parse_platform(text, "platform");
  if (platform.gpu_count() > 1) platform.check_route(0, platform.gpu_count() - 1);
}

void read_stack(const std::string& text) {
  const platform::Stack stack = platform::parse_stack(text, "stack");
  invariant(platform::parse_stack(platform::stack_text(stack), "again").runs == stack.runs, "a stack lost runs");
}

void read_topo(const std::string& text) {
  importer::import_platform(importer::parse_topo_matrix(text, "topo"), {.gpu = "a100", .nodes = 2}, {});
}

void read_nccl(const std::string& text) {
  const importer::PlacedLog placed(importer::parse_nccl_log(text, "nccl", 8), 8);
  invariant(placed.groups().front().size() > 1, "a log's group has one GPU");
}

void read_study(const std::string& text) {
  const sweep::Study study = sweep::parse_study(text, "study");
  const Options options = sweep::point_options(study, study.points - 1);
  for (const Given& given : options)
    Request().read(*find_option(sweep::question_options(study.question), given.name), given.text);
}

using Reader = void (*)(const std::string&);
constexpr std::array<Named<Reader>, 14> readers{{
    {"quantity", read_quantity},
    {"strategies", read_strategies},
    {"trace", read_trace},
    {"schedule", read_schedule},
    {"plan", read_plan},
    {"platform", read_platform},
    {"config", [](const std::string& text) { static_cast<void>(build_workload(text, {.source = "config"})); }},
    {"profile", [](const std::string& text) { platform::parse_profile(text, "profile"); }},
    {"stack", read_stack},
    {"topo", read_topo},
    {"nccl", read_nccl},
    {"study", read_study},
    {"table", [](const std::string& text) { validate::read_runs(text, "table"); }},
    {"curve", [](const std::string& text) { inference::planning::parse_discrepancy(text, "curve"); }},
}};

}  // namespace

bool accepts(std::string_view name, std::string_view bytes) {
  const Reader read = row_named(readers, name, "parser", {}).value;
  try {
    read(decode_text(bytes, std::string(name)));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace bubblesim::testing
