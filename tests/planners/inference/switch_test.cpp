#include "planners/inference/switch.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using namespace inference;
using namespace inference::planning;

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Falls by 0.01 a step until step `flat_from`.
std::vector<double> falling_curve(int flat_from, int steps = 50) {
  std::vector<double> curve(steps);
  for (int step = 0; step < steps; ++step) curve[step] = 1 - 0.01 * std::min(step, flat_from);
  return curve;
}

constexpr SwitchRule paper_rule{.window = 12, .threshold = 0.0004, .cap = 15, .split_steps = 5};

SwitchPoints switch_of(const std::vector<double>& curve, SwitchRule rule = paper_rule, int steps = 50) {
  return choose_switch(curve, rule, steps);
}

auto is(const SwitchPoints& points) { return ::testing::FieldsAre(points.tau1, points.tau2, points.cause); }

TEST(Switch, ACurveThatFlattensEarlySwitchesOnceTheWindowIsFlat) {
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/0)), is({.tau1 = 12, .tau2 = 17, .cause = SwitchCause::curve}));
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/2)), is({.tau1 = 14, .tau2 = 19, .cause = SwitchCause::curve}));
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/3)), is({.tau1 = 15, .tau2 = 20, .cause = SwitchCause::curve}));
}

TEST(Switch, ACurveThatFlattensLateSwitchesAtTheCap) {
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/20)), is({.tau1 = 15, .tau2 = 20, .cause = SwitchCause::cap}));
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/20), {.cap = 40}),
              is({.tau1 = 32, .tau2 = 37, .cause = SwitchCause::curve}));
}

TEST(Switch, ARisingCurveIsNotFlatHoweverSlowlyItRises) {
  std::vector<double> curve(50);
  for (int step = 0; step < 50; ++step) curve[step] = 0.1 + 1e-6 * step;
  EXPECT_THAT(switch_of(curve), is({.tau1 = 15, .tau2 = 20, .cause = SwitchCause::cap}));
}

TEST(Switch, AFallEqualToTheThresholdIsNotFlat) {
  EXPECT_THAT(switch_of({2, 1.5, 1, 0.75}, {.window = 2, .threshold = 0.5}),
              is({.tau1 = 3, .tau2 = 8, .cause = SwitchCause::curve}));
}

TEST(Switch, AShortOrMissingCurveLeavesTheCap) {
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/0, /*steps=*/12)),
              is({.tau1 = 15, .tau2 = 20, .cause = SwitchCause::cap}));
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/0, /*steps=*/13)),
              is({.tau1 = 12, .tau2 = 17, .cause = SwitchCause::curve}));
  EXPECT_THAT(switch_of({}), is({.tau1 = 15, .tau2 = 20, .cause = SwitchCause::no_curve}));
}

TEST(Switch, NothingIsSplitPastTheLastStep) {
  EXPECT_THAT(switch_of({}, paper_rule, /*steps=*/18), is({.tau1 = 15, .tau2 = 17, .cause = SwitchCause::no_curve}));
  EXPECT_THAT(switch_of(falling_curve(/*flat_from=*/0), paper_rule, /*steps=*/10),
              is({.tau1 = 9, .tau2 = 9, .cause = SwitchCause::cap}));
}

std::string curve_error(const std::string& text) {
  return testing::input_error([&] { parse_discrepancy(text, "m.txt"); });
}

TEST(Curve, SkipsCommentsAndSpacing) {
  EXPECT_THAT(parse_discrepancy("# SDXL\n\n 0.5 \n# noisy\n2.5e-1 # second\n0\n\n\n", "m.txt"),
              ElementsAre(0.5, 0.25, 0));
  EXPECT_THAT(parse_discrepancy("0.5\n\n0.4\n\n0.3", "m.txt"), ElementsAre(0.5, 0.4, 0.3));
}

TEST(Curve, ReadsASpreadsheetsColumn) {
  EXPECT_THAT(parse_discrepancy("#SDXL\n\"0.5\"\n0.4,\n\"0.3\";\n", "m.txt"), ElementsAre(0.5, 0.4, 0.3));
}

TEST(Curve, ABlankLineIsNoGapIfEveryStepHasItsNumber) {
  EXPECT_THAT(parse_discrepancy("0.5\n0.4\n\n0.3\n", "m.txt", /*steps=*/3), ElementsAre(0.5, 0.4, 0.3));
  EXPECT_THROW(parse_discrepancy("0.5\n0.4\n\n0.3\n", "m.txt", /*steps=*/4), InputError);
}

TEST(Curve, AGapIsAnErrorWithItsLine) {
  EXPECT_THAT(curve_error("0.5\n0.4\n\n\n0.2\n"), HasSubstr("m.txt:3: the curve has a gap at step 2"));
  EXPECT_THAT(curve_error("0.5\n \n0.3\n"), HasSubstr("m.txt:2: the curve has a gap at step 1"));
  EXPECT_THAT(curve_error("0.5\n\n0.4\n\n\n\n0.2\n"), HasSubstr("gap at step 2"));
}

TEST(Curve, ANonNumberIsAnErrorWithItsLine) {
  for (const std::string bad : {"abc", "nan", "inf", "0,4", "1 0.4", "0.4x", "-0.4", "#N/A", "#DIV/0!", ",", "\"\""}) {
    EXPECT_THAT(curve_error("0.5\n" + bad + "\n0.3\n"), HasSubstr("m.txt:2: ")) << bad;
  }
  EXPECT_THAT(curve_error("# nothing\n"), HasSubstr("no numbers"));
}

}  // namespace
}  // namespace bubblesim
