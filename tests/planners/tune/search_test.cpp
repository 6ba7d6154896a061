#include "planners/tune/search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "planners/model/memory_bounds.hpp"
#include "planners/model/trial.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

/// Every strategy on an uneven UNet of 8 layers, with 1.3 GB of parameters and 0.7 GB of activations per sample.
struct SearchCase {
  SearchCase(double rate, double memory)
      : engine(switched(4, {.rate = rate, .latency = 1e-5, .memory_bytes = memory})) {
    for (int l = 0; l < workload->layer_count(); ++l) {
      workload->layers[l].parameters = 4e6 * (1 + l % 4);
      workload->layers[l].saved_bytes = 2e7 * (8 - l);
    }
    for (const Strategy& strategy : strategies()) {
      spaces.push_back({.strategy = &strategy,
                        .engine = &engine,
                        .workload = [this](int tp) -> const Outcome<Workload>& { return tp == 1 ? workload : unsplit; },
                        .settings = {.solver_nodes = 0, .effort = 0.01},
                        .family = static_cast<int>(spaces.size())});
    }
  }

  Engine engine;
  Outcome<Workload> workload = unet({.layers = 8, .forward_seconds = 5e-3, .output_bytes = 4e6});
  Outcome<Workload> unsplit = Infeasible{"it cannot be split"};
  std::vector<tune::SearchSpace> spaces;
};

std::vector<std::pair<int, double>> found_by(const tune::SearchOutcome& outcome) {
  std::vector<std::pair<int, double>> found;
  found.reserve(outcome.ranking.size());
  for (const tune::Evaluation& evaluation : outcome.ranking)
    found.emplace_back(evaluation.candidate, evaluation.seconds);
  return found;
}

/// A rate and a memory: roomy, slow, tight, and too small for anything.
class SearchOn : public ::testing::TestWithParam<std::pair<double, double>> {};
INSTANTIATE_TEST_SUITE_P(Platforms, SearchOn,
                         ::testing::Values(std::pair(1e10, 1e10), std::pair(3e8, 1e10), std::pair(2e9, 9e8),
                                           std::pair(2e9, 3e8)));

TEST_P(SearchOn, PruningChangesNoFinding) {
  const SearchCase example(GetParam().first, GetParam().second);
  const std::vector<tune::Candidate> candidates = tune::list_candidates(example.spaces, 8);
  const tune::SearchOutcome pruned = tune::search_candidates(candidates, {.budget = 1});
  const tune::SearchOutcome exhaustive = tune::search_candidates(candidates, {.exhaustive = true, .budget = 1});
  EXPECT_EQ(found_by(pruned), found_by(exhaustive));
  EXPECT_EQ(pruned.counts.simulated < exhaustive.counts.simulated, pruned.ranking.front().fits());
  EXPECT_EQ(pruned.counts.candidates(), std::ssize(candidates));

  std::set<std::string> listed;
  for (const tune::Evaluation& evaluation : pruned.ranking)
    listed.insert(candidates[evaluation.candidate].strategy().name);
  for (const char* baseline : {"ddp", "zero1", "zero2", "zero3"}) EXPECT_TRUE(listed.contains(baseline)) << baseline;
}

TEST_P(SearchOn, ThreadsChangeNothing) {
  const SearchCase example(GetParam().first, GetParam().second);
  const std::vector<tune::Candidate> candidates = tune::list_candidates(example.spaces, 8);
  const tune::SearchOutcome alone = tune::search_candidates(candidates, {.top = 3, .runners_up = 8, .budget = 3});
  const tune::SearchOutcome crowd =
      tune::search_candidates(candidates, {.top = 3, .runners_up = 8, .budget = 3, .jobs = 5});
  EXPECT_EQ(found_by(alone), found_by(crowd));
  EXPECT_EQ(alone.counts.simulated, crowd.counts.simulated);
  EXPECT_EQ(alone.counts.pruned_by_time, crowd.counts.pruned_by_time);
}

TEST(Search, EndsWithTheBestSoFarWhenTheWatcherSaysSo) {
  const SearchCase example(3e8, 1e10);
  const std::vector<tune::Candidate> candidates = tune::list_candidates(example.spaces, 8);
  double best = HUGE_VAL;
  const auto until_one_fits = [&](const tune::Progress& progress) {
    EXPECT_EQ(progress.total, std::ssize(candidates));
    best = progress.best_seconds;
    return std::isinf(best);
  };
  const tune::SearchOutcome outcome = tune::search_candidates(candidates, {.watcher = until_one_fits});
  EXPECT_TRUE(outcome.interrupted);
  EXPECT_EQ(outcome.ranking.front().seconds, best);
  EXPECT_GT(outcome.counts.untried, 0);
}

/// The loops are the test's own, and try no recomputation too, which the search leaves to `adaptive`.
TEST_P(SearchOn, NoPlanBeatsTheWinnerOrItsMemoryBounds) {
  SearchCase example(GetParam().first, GetParam().second);
  const tune::Evaluation best =
      tune::search_candidates(tune::list_candidates(example.spaces, 8), {.top = 1, .budget = 0}).ranking.front();
  for (const Strategy& strategy : strategies()) {
    for (const auto& [pp, size] : {std::pair(2, 1), {2, 2}, {2, 4}, {4, 1}, {4, 2}, {4, 8}}) {
      for (const RecomputeRule rule : {RecomputeRule::none, RecomputeRule::full}) {
        const Settings asked{.pp = pp,
                             .dp = 4 / pp,
                             .microbatch_size = size,
                             .microbatches = 2 * pp / size,
                             .recompute = rule,
                             .solver_nodes = 0,
                             .effort = 0.01};
        const Outcome<Settings> settings = settings_for(strategy, asked);
        if (!settings || strategy.name == "auto") continue;
        const Job job{*example.workload, example.engine, *settings};
        const Outcome<Planned> planned = make_plan(strategy, job);
        if (!planned) continue;
        const model::Trial trial = model::try_plan(planned->plan, job);
        SCOPED_TRACE(strategy.name + " at pp " + std::to_string(pp));
        EXPECT_LE(model::job_least_excess(job), trial.worst_excess());
        EXPECT_LE(model::plan_least_excess(planned->plan, job), trial.worst_excess());
        EXPECT_TRUE(best.fits() || !trial.fits());
        EXPECT_LE(best.seconds, trial.fits() ? trial.seconds * (1 + tune::simplicity_margin) : HUGE_VAL);
      }
    }
  }
}

TEST(Candidates, IncludesOneNodeAloneWhichWinsOnASlowNetwork) {
  SearchCase example(1e10, 1e10);
  Engine two_nodes(shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = 1e6}));
  for (tune::SearchSpace& space : example.spaces) space.engine = &two_nodes;
  const Plan best =
      tune::search_candidates(tune::list_candidates(example.spaces, 8), {.budget = 0}).ranking.front().planned.plan;
  EXPECT_EQ(best.pp() * best.dp, 2);
}

TEST(Candidates, ReplicasDivideTheBatchAndFixedFlagsNarrowIt) {
  SearchCase example(1e10, 1e10);
  const auto shapes = [&](int batch) {
    std::set<std::pair<int, int>> seen;
    for (const tune::Candidate& candidate : tune::list_candidates(example.spaces, batch)) {
      const Settings settings = candidate.job().settings;
      EXPECT_EQ(settings.dp * settings.microbatches * settings.microbatch_size, batch);
      seen.emplace(settings.pp, settings.dp);
    }
    return seen;
  };
  using Shapes = std::set<std::pair<int, int>>;
  EXPECT_EQ(shapes(8), (Shapes{{1, 4}, {2, 2}, {4, 1}}));
  EXPECT_EQ(shapes(9), (Shapes{{1, 3}, {2, 1}, {4, 1}}));
  for (tune::SearchSpace& space : example.spaces) space.pp = 2;
  EXPECT_EQ(shapes(8), (Shapes{{2, 2}}));
}

}  // namespace
}  // namespace bubblesim::testing
