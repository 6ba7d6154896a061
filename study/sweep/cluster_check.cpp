#include "study/sweep/cluster_check.hpp"

#include <algorithm>
#include <exception>
#include <filesystem>

#include "planners/inference/strategies.hpp"
#include "planners/strategies.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::sweep {
namespace {

bool bears_on_cluster(const Given& given) {
  return describes_cluster(given.name) || given.name == "platform" || given.name == "plan" ||
         (names_strategies(given.name) && given.text.find(':') != std::string::npos);
}

class ClusterCheck {
 public:
  explicit ClusterCheck(const Study& study) : study_(study), groups_(question_options(study.question)) {
    for (const Axis& axis : study.axes) {
      const auto bears = [](const Axis::Value& value) { return std::ranges::any_of(value.options, bears_on_cluster); };
      if (std::ranges::any_of(axis.values, bears)) axes_.push_back(&axis);
    }
  }

  void run() {
    combine({}, study_.fixed, 0);
    if (!any_usable_ && first_fault_) std::rethrow_exception(first_fault_);
  }

 private:
  /// Adds `more` to `options`, and then each value of the axes from `axis` on.
  void combine(Options options, const Options& more, std::size_t axis) {
    for (const Given& given : more) {
      if (!bears_on_cluster(given) && !names_strategies(given.name)) continue;
      options.erase(given.name);
      if (bears_on_cluster(given)) options.add(given.name, given.text, given.place);
    }
    if (axis == axes_.size()) return check_point(options);
    for (const Axis::Value& value : axes_[axis]->values) combine(options, value.options, axis + 1);
  }

  void check_point(const Options& options) {
    const Request request = read_request(options, groups_);
    if (!request.strategies || (request.has("strategy") && request.has("strategies"))) return check_cluster(request);
    const std::vector<std::string> known = study_.question == Question::infer
                                               ? names_in(inference::planning::inference_strategies())
                                               : names_in(strategies());
    for (const Request& one : per_strategy(request, "", known, groups_)) check_cluster(one);
  }

  void check_cluster(Request request) {
    // A saved plan may bring the rest of its cluster.
    if (!request.plan || request.has("platform")) check_platform_choice(request);
    any_usable_ = any_usable_ || request.plan || request.has("platform");
    if (any_usable_ || !request.has("gpu")) return;
    std::string& gpu = request.platform.cluster.gpu;
    const std::filesystem::path file = std::filesystem::path(study_.folder) / gpu;
    if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) gpu = file.string();
    try {
      cluster_platform(request);
      any_usable_ = true;
    } catch (const InputError&) {
      if (!first_fault_) first_fault_ = std::current_exception();
    }
  }

  const Study& study_;
  const std::vector<OptionGroup>& groups_;
  std::vector<const Axis*> axes_;
  bool any_usable_ = false;
  std::exception_ptr first_fault_;
};

}  // namespace

void check_clusters(const Study& study) { ClusterCheck(study).run(); }

}  // namespace bubblesim::sweep
