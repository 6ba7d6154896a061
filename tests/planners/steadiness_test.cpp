#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "planners/model/trial.hpp"
#include "planners/tune/search.hpp"
#include "sim/models/load.hpp"
#include "tests/planners/cases.hpp"

namespace bubblesim::testing {
namespace {

struct Hardware {
  double memory_bytes = 0, nic_rate = 0;
};

struct SteadyCase {
  const Strategy* strategy = nullptr;
  Workload workload;
  Settings settings;
  double usual_rate = 1e9;

  /// It also checks that no bound is above the time of a plan that fits.
  std::optional<model::Trial> on(const Hardware& hardware) const {
    Engine engine(two_nodes(2, hardware.memory_bytes, 1, hardware.nic_rate));
    const Job job{workload, engine, settings};
    const Outcome<Planned> planned = make_plan(*strategy, job);
    if (!planned) return std::nullopt;
    const model::Trial trial = model::try_plan(planned->plan, job);
    if (trial.fits() && !strategy->expensive) {
      const Outcome<Planned> again = make_plan(*strategy, {workload, engine, settings, trial.seconds});
      EXPECT_TRUE(again) << strategy->name << " takes " << trial.seconds << " s, and yet " << again.why().reason;
    }
    return trial;
  }
};

SteadyCase draw_steady_case() {
  SteadyCase drawn{&strategies()[draw(0, static_cast<int>(strategies().size()) - 1)]};
  if (one_in(4)) {
    drawn.workload = *load_workload({.source = draw_from(std::array{"sd15", "sdxl", "sd3", "dit-xl", "tiny-unet"})});
    drawn.usual_rate = 3e9;
  } else {
    drawn.workload = one_in(2) ? draw_wild_workload(draw(8, 24)) : draw_uneven_workload(draw(8, 24));
  }
  Settings& settings = drawn.settings;
  settings.pp = draw_from(std::array{2, 4});
  settings.dp = 4 / settings.pp;
  settings.microbatches = settings.pp * draw(1, 4);
  settings.microbatch_size = draw(1, 2);
  settings.layout = one_in(2) ? Layout::pp_inside : Layout::dp_inside;
  if (one_in(4)) settings.transfers = one_in(2) ? Transfers::blocking : Transfers::rendezvous;
  if (one_in(4)) settings.skips = SkipRouting::direct;
  if (one_in(4)) settings.sharding = one_in(3) ? Sharding::weights : Sharding::optimizer;
  if (one_in(2)) settings.recompute = recompute_rules[draw(0, recompute_rules.size() - 1)].value;
  settings.headroom = one_in(2) ? 0.1 : 0;
  return drawn;
}

TEST(Steadiness, BetterHardwareCostsNoTimeAndLosesNoFit) {
  for_all({.cases = 100}, [] {
    const SteadyCase drawn = draw_steady_case();
    constexpr double plenty = 1e13;
    Hardware worse{plenty, drawn.usual_rate * draw_from(std::array{1.0, 0.1, 0.3, 3.0})};
    const std::optional<model::Trial> roomy = drawn.on(worse);
    if (!roomy) return;
    const double peak = drawn.settings.reserve.usable(plenty) + roomy->worst_excess();
    worse.memory_bytes = peak * (0.6 + 0.8 * draw_share());
    Hardware better = worse;
    const bool faster = one_in(2);
    (faster ? better.nic_rate : better.memory_bytes) *=
        draw_from(faster ? std::array{2.0, 4.0, 1.25} : std::array{1.4, 2.0, 1.1});
    const model::Trial before = drawn.on(worse).value(), after = drawn.on(better).value();
    if (!before.fits()) return;
    SCOPED_TRACE(fmt::format("{} on {} with {}", drawn.strategy->name, drawn.workload.name,
                             faster ? "a faster link" : "more memory"));
    EXPECT_TRUE(after.fits());
    EXPECT_LE(after.seconds, 1.03 * before.seconds);
  });
}

TEST(Steadiness, NoRunBeatsTheTunedPlanByMoreThanATie) {
  for_all({.cases = 8}, [] {
    SteadyCase drawn = draw_steady_case();
    const Outcome<Workload> workload = drawn.workload, unsplit = Infeasible{"it cannot be split"};
    double need = 18 * parameter_count(*workload);
    for (const Layer& layer : workload->layers) need += 2 * layer.saved_bytes;
    Engine engine(
        two_nodes(2, need * (0.25 + draw_share()), 1, drawn.usual_rate * draw_from(std::array{1.0, 0.1, 3.0})));
    const Settings fixed{.transfers = drawn.settings.transfers, .effort = 0.2, .headroom = drawn.settings.headroom};
    std::vector<tune::SearchSpace> spaces;
    for (const Strategy& strategy : strategies()) {
      spaces.push_back({.strategy = &strategy,
                        .engine = &engine,
                        .workload = [&](int tp) -> const Outcome<Workload>& { return tp == 1 ? workload : unsplit; },
                        .settings = fixed,
                        .cp = 1,
                        .family = static_cast<int>(spaces.size())});
    }
    const std::vector<tune::Candidate> candidates = tune::list_candidates(spaces, 8 * draw(1, 2));
    const tune::Evaluation winner = tune::search_candidates(candidates, {.baselines = false}).ranking.front();
    for (const tune::Candidate& candidate : candidates) {
      Job job = candidate.job();
      if (job.settings.recompute == RecomputeRule::blocks && one_in(2)) job.settings.recompute = RecomputeRule::none;
      // A run that is slower than this proves nothing, and the bounds have their own test.
      job.give_up_seconds = winner.fits() ? winner.seconds / 1.03 : 1e9;
      const Outcome<Planned> planned = make_plan(candidate.strategy(), job);
      if (!planned) continue;
      const model::Trial trial = model::try_plan(planned->plan, job);
      EXPECT_FALSE(trial.fits() && trial.seconds < *job.give_up_seconds)
          << candidate.strategy().name << " on " << workload->name << " takes " << trial.seconds << " s against "
          << winner.seconds;
    }
  });
}

}  // namespace
}  // namespace bubblesim::testing
