#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/plan/check.hpp"
#include "sim/plan/plan_file.hpp"
#include "sim/plan/schedule_csv.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using testing::input_error;

std::string schedule_error(const std::string& csv) {
  return input_error([&] { plan::parse_schedule(csv, "s.csv"); });
}

TEST(Schedule, ReadsPyTorchsAndSpreadsheetsForms) {
  const std::string clean = "0F0,0F1,0B0,0B1\n1F0,1I0,1F1,1W0,1B1\n";
  for (const char* form : {"0F0,(0F1;0B0)OVERLAP_F_B,,0B1\n,,1F0,1I0,1F1,1W0,1B1",
                           "sep=;\n\"0F0\";\"0F1\";0B0;0B1;\n;;;;\n1F0;1I0;1F1;1W0;1B1\n\n",
                           "0F0,0F1,0B0,\"0B1\n1F0,1I0,1F1,1W0,1B1", "0F0\t0F1\t0B0\t0B1 \n1f0, 1i0, 1f1, 1w0, 1b1"}) {
    EXPECT_EQ(plan::schedule_text(plan::parse_schedule(form, "").orders), clean) << form;
  }
}

TEST(Schedule, ErrorsNameTheLineAndTheStep) {
  EXPECT_THAT(schedule_error("0F0,0B0\n\n1F0,1X0"), HasSubstr("s.csv:3: '1X0' is not an action"));
  EXPECT_THAT(schedule_error("0F0,0F0,0B0"), HasSubstr("s.csv:1: device 0, step 2 (0F0): repeats the work of step 1"));
  EXPECT_THAT(schedule_error("0F0,0I0,0W0,0B0"), HasSubstr("repeats"));
  EXPECT_THAT(schedule_error("0F0,0I0"), HasSubstr("0W0 never runs"));
  EXPECT_THAT(schedule_error("0F0\n0B0"), HasSubstr("s.csv:2: device 1, step 1 (0B0): stage 0 lives on device 0"));
  EXPECT_THAT(schedule_error("0F0,0B0\n2F0,2B0"), HasSubstr("stage 1 never runs"));
  EXPECT_THAT(schedule_error("0F999999999"), HasSubstr("limit"));
  EXPECT_THAT(schedule_error(""), HasSubstr("no actions"));
}

TEST(Schedule, ADeadlockIsToldAsItsCycle) {
  EXPECT_EQ(schedule_error("0F0,0B0,0F1,0B1\n1F0,1F1,1B0,1B1"),
            "s.csv:1: deadlock, in the cycle: 0B0 on device 0 needs 1B0, which device 1 runs after 1F1, which needs "
            "0F1, which device 0 runs after 0B0; reorder one of these");
  EXPECT_THAT(schedule_error("0F0,0W0,0I0"), HasSubstr("0W0 on device 0 needs 0I0"));
}

TEST(PlanFile, ReadsBackWhatWasWritten) {
  testing::for_all({.cases = 30}, [&] {
    Workload workload = testing::draw_workload(/*layers=*/testing::draw(4, 9));
    workload.layers[3].units = {{"norm"}, {"query"}};
    Plan plan = testing::draw_plan(workload, /*devices=*/testing::draw(1, 3));
    plan.recompute.resize(workload.layers.size());
    plan.recompute[1].whole = true;
    plan.recompute[3].units = 0b10;  // The query alone.
    const plan::PlanInputs inputs{{"link", {"a=1", "b=2"}}, {"workload", {"x y.yaml"}}};
    const Json document = plan::plan_document(plan, workload, inputs);
    for (const std::string& text : {yaml_text(document), json_text(document)}) {
      const plan::PlanFile file(text, "p");
      EXPECT_TRUE(file.plan_for(workload) == plan) << text;
      EXPECT_EQ(file.inputs(), inputs);
    }
  });
}

// Stored plans must keep opening, so this text must never need a change.
constexpr const char* format_one_plan = R"(format: 1
workload: {name: chain, layers: 2, fingerprint: a2195d1f88dc8544}
microbatches: 1
transfers: blocking
stages:
  - {device: 0, first_layer: 0, last_layer: 0, recompute: {l0: full}}
  - {device: 1, first_layer: 1, last_layer: 1}
order: ["0F0,0B0", "1F0,1B0"]
)";

TEST(PlanFile, OfFormatOneOpensButOnlyForItsOwnWorkload) {
  const plan::PlanFile file(format_one_plan, "p.yaml");
  const Plan plan = file.plan_for(testing::chain({1, 2}));
  EXPECT_EQ(plan.transfers, Transfers::blocking);
  EXPECT_TRUE(plan.recompute_of(0).whole);
  EXPECT_THAT(
      input_error([&] { file.plan_for(testing::unet({.layers = 2, .forward_seconds = 1, .output_bytes = 0})); }),
      HasSubstr("p.yaml:2: workload: the plan was made for another workload"));
  EXPECT_THAT(check_plan(plan, testing::chain({1, 2}), testing::switched(1)).value_or(PlanFault{}).message,
              HasSubstr("needs 2 GPUs"));
}

}  // namespace
}  // namespace bubblesim
