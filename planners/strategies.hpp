#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "planners/settings.hpp"
#include "sim/engine/engine.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

inline namespace core {
class Memos;
}

/// A question for a strategy. The degrees fit the platform, and the workload is split `settings.tp` ways.
struct Job {
  const Workload& workload;
  Engine& engine;
  Settings settings;
  /// A strategy that can prove that its plan would take longer than this, or would not fit, may answer Infeasible at
  /// once. A plan that fits and takes no longer is the same with or without it.
  std::optional<double> give_up_seconds;
  /// Costs that many jobs share, if any. The workloads and platforms of those jobs must not change while it lives.
  std::shared_ptr<Memos> memos;
};

/// Where a plan's orders came from.
enum class OrderSource : std::uint8_t { given, fixed, search, ilp };
constexpr std::array<Named<OrderSource>, 4> order_sources{{{"given", OrderSource::given},
                                                           {"fixed", OrderSource::fixed},
                                                           {"search", OrderSource::search},
                                                           {"ilp", OrderSource::ilp}}};

struct Planned {
  Plan plan;
  Settings settings;  ///< The job's, with what the strategy chose filled in.
  OrderSource source = OrderSource::given;
  std::optional<double> solver_bound;  ///< What an ILP proved of any order, in the seconds of a ScheduleProblem.
  bool paper_estimates = false;        ///< PULSE's closed forms apply to it.
  std::vector<std::string> notes;      ///< For the user: what was chosen, or where a search was coarsened.
};

struct Strategy {
  std::string name;
  std::string summary;    ///< One line, for the help.
  bool pipelined = true;  ///< If not, it runs at pp 1 on the same GPUs and global batch.
  std::function<Outcome<Planned>(const Job&)> recipe;

  // What `tune` needs to know of it.
  bool chooses_sharding = false;   ///< It may shard where the user did not ask, so bounds must allow for that.
  bool chooses_recompute = false;  ///< It searches recomputation itself.
  bool expensive = false;          ///< It tries the other strategies too, and is too slow to be tried everywhere.
  bool paper_tuner = false;        ///< PULSE's tuner can choose its degrees.
  bool shards_in_nodes = false;    ///< Unless the user gives a shard group, it is the replicas in one node.
  bool alias = false;              ///< Another name for an earlier row, and so never tried unasked.
  int complexity = 4;  ///< How hard its plans are to run: from 0 for `ddp`, over 2 for 1F1B, to 5 for `auto`.
  /// For a strategy that searches: a quick guess at the seconds of its plan. The plan may be much faster. It may be
  /// infinite beyond `give_up_seconds`.
  std::function<double(const Job&)> sketch;
};

/// The one table of named training strategies.
const std::vector<Strategy>& strategies();

/// Adds a row, for programs that bring a strategy of their own. Call it before anything reads the table.
void add_strategy(Strategy strategy);

/// The settings at which `strategy` runs: these, or for one that is not pipelined the same GPUs and batch at pp 1.
Outcome<Settings> settings_for(const Strategy& strategy, Settings settings);

/// The strategy's plan, which passes `check_plan` but may not fit in memory; or why it cannot serve these settings.
Outcome<Planned> make_plan(const Strategy& strategy, const Job& job);

/// A plan for a user's own orders, which pass `check_orders` with stage s on device `devices[s]`. The cuts and the
/// recomputation follow the job's settings.
Outcome<Planned> plan_for_orders(const Job& job, const std::vector<int>& devices, Orders orders);

}  // namespace bubblesim
