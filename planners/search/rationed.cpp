#include "planners/search/rationed.hpp"

#include <algorithm>
#include <cmath>

namespace bubblesim {
namespace {

/// Candidates that use the same links in the same way.
using Wiring = std::tuple<int, int, int, Layout>;
Wiring wiring_of(const Settings& settings) { return {settings.pp, settings.dp, settings.tp, settings.layout}; }

/// Corrects the ledger's guesses by what simulations showed.
class Forecast {
 public:
  explicit Forecast(const Ledger& ledger) : ledger_(ledger) {}

  void learn(int candidate, const std::optional<Finding>& finding) {
    const Settings& settings = ledger_.candidates()[candidate].job.settings;
    if (!finding || !finding->fits()) {
      failed_sizes_[wiring_of(settings)] = settings.microbatch_size;
      return;
    }
    const double ratio = finding->seconds / std::max(ledger_.likely_seconds(candidate), 1e-12);
    least_ratio_ = ratios_.empty() ? ratio : std::min(least_ratio_, ratio);
    double& known = ratios_.try_emplace(wiring_of(settings), ratio).first->second;
    known = std::min(known, ratio);
  }

  double seconds(int candidate) const {
    const Settings& settings = ledger_.candidates()[candidate].job.settings;
    const auto failed = failed_sizes_.find(wiring_of(settings));
    if (failed != failed_sizes_.end() && settings.microbatch_size > failed->second) return HUGE_VAL;
    const auto ratio = ratios_.find(wiring_of(settings));
    return ledger_.likely_seconds(candidate) * (ratio == ratios_.end() ? least_ratio_ : ratio->second);
  }

 private:
  const Ledger& ledger_;
  std::map<Wiring, double> ratios_;
  std::map<Wiring, int> failed_sizes_;
  double least_ratio_ = 1;
};

}  // namespace

std::optional<Finding> try_rationed(Ledger& ledger, const Finding* leader, int ration) {
  const std::vector<Candidate>& candidates = ledger.candidates();
  std::vector<int> open;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (candidates[index].rationed && ledger.screen(index)) open.push_back(index);
  }
  const auto follows_leader = [&](int index) {
    if (leader == nullptr) return false;
    const Settings& own = candidates[index].job.settings;
    const Settings& led = candidates[leader->candidate].job.settings;
    return wiring_of(own) == wiring_of(led) && own.microbatch_size == led.microbatch_size;
  };
  double to_beat = leader != nullptr && leader->fits() ? leader->seconds : HUGE_VAL;
  Forecast forecast(ledger);
  std::optional<Finding> best;
  for (int tried = 0;; ++tried) {
    std::erase_if(open, [&](int index) { return ledger[index].least_seconds > to_beat; });
    if (open.empty() || tried == ration) break;
    const int next = std::ranges::min(
        open, {}, [&](int index) { return std::pair(!follows_leader(index), forecast.seconds(index)); });
    std::erase(open, next);
    std::optional<Finding> finding = ledger.evaluate(next, to_beat, HUGE_VAL);
    forecast.learn(next, finding);
    if (finding && finding->fits()) to_beat = std::min(to_beat, finding->seconds);
    if (finding && (!best || better_finding(*finding, *best))) best = std::move(finding);
  }
  for (int index : open) ledger.leave_untried(index);
  return best;
}

}  // namespace bubblesim
