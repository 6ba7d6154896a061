#include "planners/automatic/arrangement.hpp"

#include <algorithm>

namespace bubblesim::automatic {
namespace {

constexpr int most_stages_on_a_device = 8;
/// Running percentages of the kinds of change; the rest reassign stages. Most move cuts, since those set the balance.
constexpr int vary_order_below = 3, vary_depths_below = 8, shift_cut_below = 45, shift_run_below = 80,
              hand_over_below = 92;
/// Beyond these, a policy's spacing seldom changes an order, so steps there would be wasted.
constexpr double least_spacing = 0.03, most_spacing = 16;
/// The most that one change scales a depth by, less 1.
constexpr double depth_change = 0.3;

class Variation {
 public:
  Variation(Arrangement& arrangement, const Neighbourhood& neighbourhood, const model::LayerSums& sums,
            model::Random& random)
      : arrangement_(arrangement),
        stages_(arrangement.stages),
        neighbourhood_(neighbourhood),
        sums_(sums),
        random_(random) {}

  bool apply() {
    const int roll = random_.below(100);
    if (roll < vary_order_below) return vary_order();
    if (roll < vary_depths_below) return neighbourhood_.depths && vary_depths();
    const std::vector<Stage> before = stages_;
    if (stages_.size() < 2) return false;
    if (roll < shift_run_below) {
      if (neighbourhood_.cuts) roll < shift_cut_below ? shift_cut() : shift_run();
    } else if (neighbourhood_.placement) {
      roll < hand_over_below&& neighbourhood_.cuts ? hand_over() : reassign();
    }
    return tidy(before.size()) && stages_ != before;
  }

 private:
  int device_count() const { return static_cast<int>(arrangement_.depths.size()); }
  int point_index(int layer) const {
    return static_cast<int>(std::ranges::lower_bound(neighbourhood_.points, layer) - neighbourhood_.points.begin());
  }
  int point_at(int index) const {
    return neighbourhood_.points[std::clamp(index, 0, static_cast<int>(neighbourhood_.points.size()) - 1)];
  }
  /// The time of all layers before `layer`.
  double position(int layer) const {
    const LayerTime time = sums_.time(0, 0, layer);
    return time.forward + time.backward();
  }

  /// Mostly one point, and at times up to a stage's worth.
  int random_stride() {
    const int per_stage = static_cast<int>(neighbourhood_.points.size() / stages_.size());
    return random_.sign() *
           (1 + static_cast<int>(random_.uniform() * random_.uniform() * random_.uniform() * (per_stage + 2)));
  }

  /// `stage` is not the first. Stages that the cut passes are left empty.
  void set_cut(int stage, int layer) {
    for (int s = 1; s < std::ssize(stages_); ++s) {
      int& first = stages_[s].first_layer;
      first = s < stage ? std::min(first, layer) : s > stage ? std::max(first, layer) : layer;
      stages_[s - 1].last_layer = first - 1;
    }
  }

  void shift_cut() {
    const int stage = 1 + random_.below(stages_.size() - 1);
    set_cut(stage, point_at(point_index(stages_[stage].first_layer) + random_stride()));
  }

  /// Moves work from one stage to a distant one, and leaves those between about as long.
  void shift_run() {
    const int first = 1 + random_.below(stages_.size() - 1);
    const int last = std::min(static_cast<int>(stages_.size()) - 1,
                              first + 1 + random_.below(random_.below(2) == 0 ? 2 : stages_.size()));
    const std::vector<Stage> before = stages_;
    const int start = before[first].first_layer;
    const double shift = position(point_at(point_index(start) + random_stride())) - position(start);
    for (int stage = first; stage <= last; ++stage) {
      const double target = position(before[stage].first_layer) + shift;
      const auto above = std::partition_point(neighbourhood_.points.begin() + 1, neighbourhood_.points.end() - 1,
                                              [&](int point) { return position(point) < target; });
      set_cut(stage, position(*above) - target < target - position(*(above - 1)) ? *above : *(above - 1));
    }
  }

  /// Gives one end of a stage to any device, as a stage of its own.
  void hand_over() {
    const int index = random_.below(stages_.size());
    const Stage stage = stages_[index];
    const int stride = random_stride();
    const int cut = point_at(point_index(stride > 0 ? stage.first_layer : stage.last_layer + 1) + stride);
    if (cut <= stage.first_layer || cut > stage.last_layer) return;
    const int device = random_.below(device_count());
    stages_[index] = {cut, stage.last_layer, stride > 0 ? stage.device : device};
    stages_.insert(stages_.begin() + index, {stage.first_layer, cut - 1, stride > 0 ? device : stage.device});
  }

  /// Moves a stage, swaps two, or swaps all that two devices hold.
  void reassign() {
    Stage& stage = stages_[random_.below(stages_.size())];
    const int kind = random_.below(4);
    if (kind == 0) {
      stage.device = random_.below(device_count());
    } else if (kind < 3) {
      std::swap(stage.device, stages_[random_.below(stages_.size())].device);
    } else {
      const int a = stage.device;
      const int b = random_.below(device_count());
      for (Stage& each : stages_) each.device = each.device == a ? b : each.device == b ? a : each.device;
    }
  }

  bool vary_order() {
    schedule::Policy& policy = arrangement_.policy;
    if (random_.below(2) == 0) {
      policy.patience = random_.uniform();
    } else {
      policy.spacing = std::clamp(policy.spacing * (random_.below(2) == 0 ? 0.5 : 2), least_spacing, most_spacing);
    }
    return true;
  }

  bool vary_depths() {
    const double factor = 1 + random_.sign() * depth_change * random_.uniform();
    const int device = random_.below(3) == 0 ? -1 : random_.below(device_count());
    for (int d = 0; d < device_count(); ++d) {
      if (device < 0 || d == device) arrangement_.depths[d] = std::max(1.0, arrangement_.depths[d] * factor);
    }
    return true;
  }

  /// Drops empty stages. False if the search may not, or if a device is left idle or crowded.
  bool tidy(std::size_t count_before) {
    std::vector<Stage> kept;
    std::vector<int> counts(device_count());
    for (const Stage& stage : stages_) {
      if (stage.last_layer < stage.first_layer) continue;
      kept.push_back(stage);
      ++counts[stage.device];
    }
    stages_ = std::move(kept);
    const auto [fewest, most] = std::ranges::minmax_element(counts);
    return *fewest > 0 && (*most <= most_stages_on_a_device || !neighbourhood_.cuts) &&
           (neighbourhood_.placement || stages_.size() == count_before);
  }

  Arrangement& arrangement_;
  std::vector<Stage>& stages_;
  const Neighbourhood& neighbourhood_;
  const model::LayerSums& sums_;
  model::Random& random_;
};

}  // namespace

bool vary_arrangement(Arrangement& arrangement, const Neighbourhood& neighbourhood, const model::LayerSums& sums,
                      model::Random& random) {
  return Variation(arrangement, neighbourhood, sums, random).apply();
}

}  // namespace bubblesim::automatic
