#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/core/json.hpp"
#include "sim/core/yaml.hpp"
#include "sim/plan/plan.hpp"
#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

/// A saved plan (docs/plans.md).
namespace bubblesim::plan {

/// The options that named the workload and the platform, so that a plan can run without them.
using PlanInputs = std::map<std::string, std::vector<std::string>>;

/// The file's content, for `yaml_text` or `json_text`.
Json plan_document(const Plan& plan, const Workload& workload, const PlanInputs& inputs);

/// Reading takes two steps, because the file says which workload to load.
class PlanFile {
 public:
  /// Throws InputError for all that is wrong whatever the workload.
  PlanFile(const std::string& text, const std::string& file);

  const PlanInputs& inputs() const { return inputs_; }
  /// The plan without its recomputation.
  const Plan& outline() const { return outline_; }
  /// Throws InputError if the plan was made for another workload. `check_plan` is still to be done.
  Plan plan_for(const Workload& workload) const;

 private:
  Yaml top_;
  PlanInputs inputs_;
  Plan outline_;
};

}  // namespace bubblesim::plan
