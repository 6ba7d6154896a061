#include "study/calibrate/least_squares.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "sim/core/ranges.hpp"

namespace bubblesim::calibrate {
namespace {

using ::testing::ElementsAre;

/// A run whose time is the sum of its `parts`, each in proportion to one constant.
struct SummedRun {
  std::vector<double> parts;
  double measured = 0;
  int gpu = 0;
};

FitProblem summed_problem(const std::vector<SummedRun>& runs, int gpus = 1, double between_gpus = 0) {
  const Unknown unknown{
      .spread = 0.5, .between_gpus = between_gpus, .least = std::vector(gpus, -1.0), .most = std::vector(gpus, 1.0)};
  const auto errors = [runs](const Moves& moves) {
    return transformed(runs, [&](const SummedRun& run) {
      double seconds = 0;
      for (std::size_t part = 0; part < run.parts.size(); ++part)
        seconds += run.parts[part] * std::exp(moves[run.gpu][part]);
      return std::log(seconds / run.measured);
    });
  };
  return {.gpus = gpus,
          .unknowns = std::vector(runs.front().parts.size(), unknown),
          .observations = transformed(runs, [](const SummedRun& run) { return Observation{run.gpu}; }),
          .most_moved = 8,
          .errors = [errors](const std::vector<Moves>& all) { return transformed(all, errors); }};
}

TEST(LeastSquares, RecoversConstantsThatTheRunsTellApartDespiteAnOutlier) {
  // The true factors are 1.5 and 0.8.
  const Solution solution =
      solve(summed_problem({{{1, 0}, 1.5}, {{0, 1}, 0.8}, {{1, 1}, 2.3}, {{3, 1}, 5.3}, {{1, 3}, 3.9}, {{1, 1}, 9}}));
  EXPECT_NEAR(std::exp(solution.moves[0][0]), 1.5, 0.04);
  EXPECT_NEAR(std::exp(solution.moves[0][1]), 0.8, 0.03);
}

TEST(LeastSquares, MovesOneOfTwoConstantsThatActAlikeAndNoneThatHasNoEffect) {
  const Solution solution = solve(summed_problem({{{2, 1, 0}, 3.9}, {{4, 2, 0}, 7.8}}));
  EXPECT_THAT(solution.findings, ElementsAre(Finding::moved, Finding::confounded, Finding::no_effect));
  EXPECT_THAT(solution.moves[0], ElementsAre(::testing::DoubleNear(std::log(1.45), 0.01), 0, 0));
}

TEST(LeastSquares, TakesAnotherConstantWhenOneEndsAtItsBound) {
  const Solution solution = solve(summed_problem({{{2, 1}, 7}}));
  EXPECT_THAT(solution.moves[0], ElementsAre(::testing::Le(1), ::testing::Gt(0.1)));
  EXPECT_NEAR(solution.after[0], 0, 0.02);
}

TEST(LeastSquares, KeepsToTheLimitOnConstants) {
  FitProblem problem = summed_problem({{{1, 0}, 1.5}, {{1, 0}, 1.5}, {{0, 1}, 0.8}});
  problem.most_moved = 1;
  EXPECT_THAT(solve(problem).findings, ElementsAre(Finding::moved, Finding::over_limit));
}

TEST(LeastSquares, AGpuWithoutRunsTakesWhatTheOthersShare) {
  const Solution solution = solve(summed_problem({{{1}, 1.2, 0}, {{1}, 1.8, 1}}, 3, 0.2));
  EXPECT_THAT(solution.after, ::testing::Each(::testing::DoubleNear(0, 0.01)));
  EXPECT_NEAR(std::exp(solution.moves[2][0]), std::sqrt(1.2 * 1.8), 0.06);
}

}  // namespace
}  // namespace bubblesim::calibrate
