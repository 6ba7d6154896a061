#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "planners/inference/switch.hpp"
#include "planners/model/assessment.hpp"
#include "planners/tune/search.hpp"
#include "sim/inference/plan.hpp"
#include "sim/metrics/critical_path.hpp"
#include "sim/simulate.hpp"
#include "study/request/request.hpp"
#include "study/result/outlay.hpp"
#include "study/result/wording.hpp"

namespace bubblesim::inline result {

/// Plans whose times differ by less than this share always count as a tie. Rounding alone has moved a heavily contended
/// simulation by as much.
constexpr double least_tie_margin = 0.03;

struct TimeRange {
  double low = 0, high = 0;
};

/// `failed` is for a sweep's row that was lost to a fault and says nothing of its point. Such a point is tried again.
enum class Status : std::uint8_t { ok, out_of_memory, infeasible, failed };
constexpr std::array<Named<Status>, 4> statuses{{{"ok", Status::ok},
                                                 {"out_of_memory", Status::out_of_memory},
                                                 {"infeasible", Status::infeasible},
                                                 {"failed", Status::failed}}};

/// What was simulated. Points into the Resources that made it.
struct Detail {
  const Workload* workload = nullptr;
  Engine* engine = nullptr;
  Simulation simulation;
  std::vector<Stage> stages;  ///< The model's cuts.
  Reserve reserve;
  std::optional<Plan> plan;  ///< In training.
  std::optional<inference::InferencePlan> inference_plan;

  const Platform& platform() const { return engine->platform(); }
  double usable_bytes(int gpu) const { return reserve.usable(platform().profile(gpu).memory_bytes); }
};

/// How many units have each name, in order of appearance. A layer without units counts as one, called "layer".
using UnitCounts = std::vector<std::pair<std::string, int>>;

/// Per microbatch.
struct StageRecomputation {
  double kept_bytes = 0, recomputed_bytes = 0, seconds = 0;
  UnitCounts kept, recomputed;
};

struct TrainingFigures {
  double samples_per_second = 0;
  Traffic bytes_per_sample;  ///< Between stages.
  double total_bytes_per_sample = 0;
  double lower_bound_seconds = 0;  ///< For any plan at these degrees, batch and shard groups.
  OrderSource source = OrderSource::given;
  model::ScheduleQuality quality;
  std::optional<int> recomputed_blocks;           ///< If each stage recomputes its first so many, and nothing else.
  std::vector<StageRecomputation> recomputation;  ///< Per stage, if the plan recomputes anything.
  std::optional<model::PaperEstimates> paper;
};

struct InferenceFigures {
  double speedup = 0, images_per_second = 0, bytes_per_image = 0, idle_fraction = 0;
  StepSpans approximate_steps;
  double cut_bytes = 0;  ///< What the parts of a cut model give out in one pass of one sample, besides the prediction.
  std::optional<inference::planning::SwitchPoints> switch_points;
  std::vector<double> stale_bytes;  ///< Per device.
};

struct Rank {
  int place = 0;  ///< From 1, or 0 for a plan that does not fit. Ties share that of the fastest among them.
  bool tie = false;
};

/// The answer for one strategy (docs/comparing.md, docs/inference.md).
struct Result {
  Request request;  ///< With what was resolved or chosen filled in.
  bool is_inference = false;
  Status status = Status::infeasible;
  std::string reason;  ///< Why the status is not ok.

  std::shared_ptr<const Detail> detail;  ///< Null if nothing was simulated, and then the next ten say nothing.
  TimeRange range;
  double tie_margin = least_tie_margin;
  bool tight = false;  ///< The status is within the error of the peak memory.
  metrics::Bottleneck bottleneck;
  Outlay outlay;
  TrainingFigures training;
  InferenceFigures inference;
  std::vector<std::string> notes;
  std::vector<std::string> assumptions;
  std::vector<std::string> runs_in;  ///< The software that runs the plan as it was simulated.

  // Of a search.
  std::optional<std::string> rerun;  ///< The command that gives this plan again; empty if there is no plan.
  std::optional<Rank> rank;
  int complexity = 0;  ///< As in tune::Evaluation.
  std::optional<tune::SearchCounts> search;
  std::optional<FasterNetwork> faster_network;

  const std::string& label() const { return request.variant.label; }
  bool ok() const { return status == Status::ok; }
  const Metrics& metrics() const { return detail->simulation.metrics; }
};

/// With its status, its bottleneck, its outlay and its assumptions. It is of inference unless `detail` has a plan.
Result simulated_result(Request request, Detail detail);

std::vector<std::string> profiles_in_use(const Detail& detail);

/// The `most` links that carried the most for their rate, busiest first.
std::vector<LinkUse> busiest_links(const Detail& detail, std::size_t most);

/// "sdxl on v100-2x8 (GPU profile: v100)", and any what-ifs.
std::string subject_text(const Detail& detail);

}  // namespace bubblesim::inline result
