#include "planners/partition/fold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <random>
#include <set>

namespace bubblesim::partition {
namespace {

/// Per layer, a signature of the set of skips that a cut before it would sever. The layers between two cuts hold both
/// ends of every skip, or neither, exactly if the two sever the same ones.
std::vector<std::uint64_t> severed_skips(const Workload& workload) {
  std::vector<std::uint64_t> signatures(workload.layers.size() + 1);
  std::mt19937_64 labels;
  for (const Edge& edge : workload.edges) {
    if (edge.kind != EdgeKind::skip || edge.to.empty()) continue;
    const std::uint64_t label = labels();
    signatures[edge.from + 1] ^= label;
    signatures[edge.to.back() + 1] ^= label;
  }
  for (std::size_t cut = 1; cut < signatures.size(); ++cut) signatures[cut] ^= signatures[cut - 1];
  return signatures;
}

/// Per layer, the latest end of a stage that starts there.
std::vector<int> latest_stage_ends(const Workload& workload, SkipEnds ends) {
  std::vector<int> latest(workload.layers.size() + 1, workload.layer_count());
  if (ends == SkipEnds::same_pair) return latest;
  for (const Edge& edge : workload.edges) {
    if (edge.kind == EdgeKind::skip && !edge.to.empty())
      latest[edge.from] = std::min(latest[edge.from], edge.to.back());
  }
  for (int layer = workload.layer_count() - 1; layer >= 0; --layer)
    latest[layer] = std::min(latest[layer], latest[layer + 1]);
  return latest;
}

/// About `count` of the points, evenly spread, together with partners that sever the same skips, and the first one
/// after which a stage may have any length.
std::vector<int> thinned_points(const std::vector<int>& points, const std::vector<std::uint64_t>& severed,
                                const std::vector<int>& latest_ends, std::size_t count) {
  std::map<std::uint64_t, std::pair<int, int>> extremes;
  for (int point : points) extremes.try_emplace(severed[point], point, point).first->second.second = point;
  std::set<int> kept{*std::ranges::find(points, points.back(), [&](int point) { return latest_ends[point]; })};
  for (std::size_t i = 0; i <= count / 2; ++i) {
    const int point = points[i * (points.size() - 1) / (count / 2)];
    const auto [first, last] = extremes[severed[point]];
    kept.insert({point, first, last});
  }
  return {kept.begin(), kept.end()};
}

/// Grows a prefix and a suffix of the layers, by one stage at a time and each in turn.
class FoldProgram {
 public:
  FoldProgram(std::vector<int> points, const std::vector<std::uint64_t>& severed, const std::vector<int>& latest_ends,
              const FoldCosts& costs)
      : points_(std::move(points)),
        severed_(severed),
        latest_ends_(latest_ends),
        costs_(costs),
        stages_(static_cast<int>(costs.kind_of.size())),
        least_(severed.size()) {
    for (std::size_t layer = 0; layer + 1 < least_.size(); ++layer) {
      double fastest = HUGE_VAL;
      for (const std::vector<double>& sums : costs.sums) fastest = std::min(fastest, sums[layer + 1] - sums[layer]);
      least_[layer + 1] = least_[layer] + fastest;
    }
  }

  double mean_stage() const { return least_.back() / stages_; }

  /// The best fold with no stage over `cap`: by its slowest stage or, with `even`, by its sum of squares.
  std::optional<Fold> solve(double cap, bool even) {
    cap_ = cap;
    even_ = even;
    steps_.assign(1, {{0, static_cast<int>(points_.size()) - 1}});
    slots_.assign(points_.size() * points_.size(), -1);
    for (int step = 0; step < stages_; ++step) {
      steps_.emplace_back();
      for (int from = 0; from < std::ssize(steps_[step]); ++from) grow(step, from);
      for (const State& state : steps_.back()) slot(state) = -1;
    }
    const std::vector<State>& ends = steps_.back();
    if (ends.empty()) return std::nullopt;
    State state = *std::ranges::min_element(ends, [](const State& a, const State& b) { return a.value < b.value; });
    Fold fold{.slowest_stage = even ? cap : state.value};
    for (int step = stages_ - 1; step > 0; --step) {
      state = steps_[step][state.parent];
      fold.cuts.push_back(points_[step % 2 == 1 ? state.left : state.right]);
    }
    std::ranges::sort(fold.cuts);
    return fold;
  }

 private:
  /// The layers between points `left` and `right` are still to be placed.
  struct State {
    int left = 0, right = 0;
    double value = 0;
    int parent = -1;
  };

  int& slot(const State& state) { return slots_[state.left * points_.size() + state.right]; }

  void grow(int step, int from) {
    const State state = steps_[step][from];
    const bool prefix = step % 2 == 0;
    const std::vector<double>& sums = costs_.sums[costs_.kind_of[prefix ? step / 2 : stages_ - 1 - step / 2]];
    const int stages_left = stages_ - 1 - step;
    const int widest = state.right - state.left - stages_left;
    for (int width = stages_left == 0 ? widest : 1; width <= widest; ++width) {
      const int first = points_[prefix ? state.left : state.right - width];
      const int end = points_[prefix ? state.left + width : state.right];
      if (sums[end] - sums[first] > cap_ || end > latest_ends_[first]) break;
      State next{state.left + (prefix ? width : 0), state.right - (prefix ? 0 : width), 0, from};
      const int left = points_[next.left];
      const int right = points_[next.right];
      if (!prefix && severed_[left] != severed_[right]) continue;
      const double cost = sums[end] - sums[first] + costs_.sending[end - 1];
      if (cost > cap_ || (stages_left > 0 && least_[right] - least_[left] > stages_left * cap_ * (1 + 1e-9))) continue;
      next.value = even_ ? state.value + cost * cost : std::max(state.value, cost);
      keep(next);
    }
  }

  void keep(const State& state) {
    std::vector<State>& states = steps_.back();
    int& index = slot(state);
    if (index < 0) {
      index = static_cast<int>(states.size());
      states.push_back(state);
    } else if (state.value < states[index].value) {
      states[index] = state;
    }
  }

  std::vector<int> points_;
  const std::vector<std::uint64_t>& severed_;
  const std::vector<int>& latest_ends_;
  const FoldCosts& costs_;
  int stages_;
  std::vector<double> least_;  ///< Running sums of each layer's time on the device where it is fastest.
  double cap_ = 0;
  bool even_ = false;
  std::vector<std::vector<State>> steps_;
  std::vector<int> slots_;
};

}  // namespace

Outcome<Fold> fold_partition(const Workload& workload, const std::vector<int>& points, const FoldCosts& costs,
                             SkipEnds ends) {
  const std::size_t stages = costs.kind_of.size();
  if (points.size() <= stages) return too_few_layers(std::ssize(costs.kind_of), static_cast<int>(points.size()) - 1);
  const std::vector<std::uint64_t> severed = severed_skips(workload);
  const std::size_t most = std::max<std::size_t>(most_fold_points, 4 * stages);
  const std::vector<int> latest_ends = latest_stage_ends(workload, ends);
  const bool exact = points.size() <= most + 1;
  FoldProgram program(exact ? points : thinned_points(points, severed, latest_ends, most), severed, latest_ends, costs);

  // A low cap leaves few states, so it is raised only as far as needed.
  std::optional<Fold> fold;
  for (double slack : {1.05, 1.25, 1.6, 2.5, 5.0}) {
    if (!fold) fold = program.solve(slack * program.mean_stage(), false);
  }
  if (!fold) fold = program.solve(HUGE_VAL, false);
  if (!fold && ends == SkipEnds::mirrored) {
    return Infeasible{
        fmt::format("no {} stages have the ends of every skip in two mirrored stages, as the skips cross or leave too "
                    "few layers between them; use fewer stages, or --partition balanced",
                    stages)};
  }
  if (!fold) {
    return Infeasible{
        fmt::format("no fold onto {} GPUs keeps both ends of every skip together, as the skips cross or leave too few "
                    "layers between them; use a smaller pp, or auto",
                    stages / 2)};
  }
  Fold even = program.solve(fold->slowest_stage * (1 + 1e-12), true).value_or(*fold);
  return Fold{std::move(even.cuts), fold->slowest_stage, exact};
}

}  // namespace bubblesim::partition
