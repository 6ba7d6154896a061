// The whole bubblesim program with one more strategy, which every command, flag and study can then use:
//
//   own_strategy compare --workload sd21 --platform v100-2x8 --strategies 1f1b,breadth-first
#include "cli/program.hpp"
#include "planners/strategies.hpp"

namespace {

using bubblesim::ActionKind;

/// Two stages per GPU. Each stage runs all its forwards before the next starts, and likewise its backwards.
bubblesim::Outcome<bubblesim::Planned> breadth_first(const bubblesim::Job& job) {
  const int devices = job.settings.pp;
  const int stages = 2 * devices;
  std::vector<int> placement(stages);
  for (int stage = 0; stage < stages; ++stage) placement[stage] = stage % devices;

  bubblesim::Orders orders(devices);
  const auto run_all = [&](ActionKind kind, int stage) {
    for (int microbatch = 0; microbatch < job.settings.microbatches; ++microbatch) {
      orders[placement[stage]].push_back({kind, stage, microbatch});
    }
  };
  for (int stage = 0; stage < stages; ++stage) run_all(ActionKind::forward, stage);
  for (int stage = stages - 1; stage >= 0; --stage) run_all(ActionKind::backward, stage);

  // This chooses the cuts and the recomputation as the user's flags say. A strategy may also fill a Plan itself.
  return bubblesim::plan_for_orders(job, placement, orders);
}

}  // namespace

int main(int argc, char** argv) {
  bubblesim::add_strategy(
      {.name = "breadth-first", .summary = "Looped stages, one after the other", .recipe = breadth_first});
  return bubblesim::run_program(argc, argv);
}
