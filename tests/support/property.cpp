#include "tests/support/property.hpp"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdlib>
#include <sstream>

namespace bubblesim::testing {
namespace {

/// Hands GoogleTest's first failure to RapidCheck, so that only the shrunk case is reported.
void run_case(const std::function<void()>& property) {
  ::testing::TestPartResultArray results;
  {
    const ::testing::ScopedFakeTestPartResultReporter intercept(&results);
    property();
  }
  for (int part = 0; part < results.size(); ++part) {
    if (results.GetTestPartResult(part).failed()) RC_FAIL(::testing::PrintToString(results.GetTestPartResult(part)));
  }
}

}  // namespace

void for_all(PropertyRuns runs, const std::function<void()>& property) {
  const rc::detail::Property checked = rc::detail::toProperty([&] { run_case(property); });
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      std::getenv("RC_PARAMS") != nullptr
          ? rc::detail::checkProperty(checked)
          : rc::detail::checkProperty(checked, {}, {.seed = 1, .maxSuccess = runs.cases}, silent, {});
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  ADD_FAILURE() << report.str();
}

int draw(int least, int most) {
  // At full size from the first case on: a range is small by its bounds alone.
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

void discard_case() { RC_DISCARD("the case does not meet the property's condition"); }

}  // namespace bubblesim::testing
