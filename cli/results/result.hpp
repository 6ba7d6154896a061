#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/frame/options.hpp"
#include "sim/core/json.hpp"
#include "sim/plan/plan_file.hpp"
#include "sim/simulate.hpp"

namespace bubblesim {

/// Plans whose times differ by less than this share count as a tie. Rounding alone has moved a heavily contended
/// simulation by as much.
constexpr double tie_margin = 0.03;

/// What lies behind a result's figures, for traces, reports and saved plans. Points into the Resources that made it.
struct Detail {
  const Workload* workload = nullptr;
  const Engine* engine = nullptr;
  Simulation simulation;
  std::vector<Stage> stages;  ///< The model's cuts.
  Reserve reserve;
  std::optional<Plan> plan;  ///< In training.
  PlanInputs inputs;
};

struct Result {
  Json fields;                           ///< As `--json` prints them (docs/comparing.md).
  std::shared_ptr<const Detail> detail;  ///< Null if nothing was simulated.

  std::string label() const { return fields.at("label"); }
  bool ok() const { return fields.at("status") == "ok"; }
};

/// `{"format": 1, "results": [...]}`.
Json results_document(const std::vector<Result>& results);

/// The workload's and the platform's options that were given.
PlanInputs given_inputs(const Options& options);
/// The same as they stand in a result's `settings`.
Json inputs_json(const PlanInputs& inputs);

/// Sets `status` to ok or out_of_memory, and `reason`.
void add_status_fields(Json& fields, const Detail& detail);

/// Adds what training and inference results share: `inter_node_bytes`, `peak_memory_bytes`, `gpu_profiles`, the
/// bottleneck, `links`, `devices` and `stages`. `whole` is what the bottleneck's sentence calls the run.
void add_simulation_fields(Json& fields, const Detail& detail, Engine& engine, std::string_view whole);

/// The bottleneck or the reason of each result, and both for one that does not fit, as lines for under a table.
std::string explanation_text(const std::vector<Result>& results);

/// "sdxl on v100-2x8 (v100 profile)", and any what-ifs.
std::string subject_text(const Detail& detail);

}  // namespace bubblesim
