#include "study/calibrate/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/core/ranges.hpp"

namespace bubblesim::calibrate {
namespace {

using Column = std::vector<double>;  // Per observation.

/// About how much one configuration differs from one run to the next. Larger errors count in proportion.
constexpr double run_to_run = 0.03;
/// A constant is told apart if moving it by its spread changes the errors by this much in a way that no other does.
constexpr double least_effect = 0.025;
constexpr double probe = 0.08;  ///< The move from which slopes are taken.
constexpr double longest_step = 0.7;
constexpr double least_gain = 0.03;  ///< In the loss, for another step to be worth its simulations.
constexpr int most_steps = 8;
constexpr int most_selections = 3;
constexpr int sweeps = 1000;

double dot(const Column& a, const Column& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// The common move of each constant, and each GPU type's own.
struct Point {
  std::vector<double> common;
  Moves own;

  Moves moves() const {
    Moves sum = own;
    for (std::vector<double>& of_gpu : sum) std::ranges::transform(of_gpu, common, of_gpu.begin(), std::plus());
    return sum;
  }
};

class GaussNewton {
 public:
  explicit GaussNewton(const FitProblem& problem)
      : problem_(problem),
        count_(static_cast<int>(problem.unknowns.size())),
        point_{std::vector<double>(count_), Moves(problem.gpus, std::vector<double>(count_))},
        findings_(count_, Finding::no_effect),
        errors_(problem.errors({point_.moves()}).front()) {}

  Solution solve() && {
    const Column before = errors_;
    for (int round = 0; round < most_selections && select(); ++round) {
      for (int step = 0; step < most_steps && improve(); ++step) {
      }
      if (std::ranges::none_of(moved_, [&](int constant) { return is_at_bound(constant); })) break;
    }
    return {point_.moves(), findings_, before, errors_};
  }

 private:
  Moves shifted(int constant, double by) const {
    Moves moves = point_.moves();
    const Unknown& unknown = problem_.unknowns[constant];
    for (int gpu = 0; gpu < problem_.gpus; ++gpu)
      moves[gpu][constant] = std::clamp(moves[gpu][constant] + by, unknown.least[gpu], unknown.most[gpu]);
    return moves;
  }

  bool is_at_bound(int constant) const {
    const Unknown& unknown = problem_.unknowns[constant];
    return std::ranges::all_of(problem_.observations, [&](const Observation& run) {
      const double move = point_.common[constant] + point_.own[run.gpu][constant];
      return std::min(move - unknown.least[run.gpu], unknown.most[run.gpu] - move) < probe / 8;
    });
  }

  /// How the errors change over each constant's spread. So wide a secant also sees a host that is about to set the
  /// pace.
  std::vector<Column> effects() const {
    std::vector<Moves> probes;
    for (int constant = 0; constant < count_; ++constant) {
      const Unknown& unknown = problem_.unknowns[constant];
      for (const double sign : {1, -1})
        probes.push_back(shifted(constant, sign * std::hypot(unknown.spread, unknown.between_gpus)));
    }
    const std::vector<Column> probed = problem_.errors(probes);
    std::vector<Column> columns(count_, Column(errors_.size()));
    for (std::size_t constant = 0; constant < columns.size(); ++constant) {
      for (std::size_t run = 0; run < errors_.size(); ++run) {
        columns[constant][run] = std::sqrt(problem_.observations[run].weight) *
                                 (probed[2 * constant][run] - probed[2 * constant + 1][run]) / 2;
      }
    }
    return columns;
  }

  /// Gram-Schmidt with pivoting: takes the constant with the largest effect that those before cannot explain, and so
  /// on. One that is at a bound explains nothing more. Says whether it took any.
  bool select() {
    std::vector<Column> columns = effects();
    const auto explain_by = [&](int constant) {
      const Column basis = columns[constant];
      const double square = dot(basis, basis);
      for (Column& column : columns) {
        const double share = square > 0 ? dot(column, basis) / square : 0;
        for (std::size_t run = 0; run < column.size(); ++run) column[run] -= share * basis[run];
      }
    };
    const auto effect = [&](int constant) { return std::sqrt(dot(columns[constant], columns[constant])); };
    std::vector<int> open;
    for (int constant = 0; constant < count_; ++constant) {
      if (findings_[constant] == Finding::moved) continue;
      findings_[constant] = effect(constant) < least_effect ? Finding::no_effect : Finding::confounded;
      open.push_back(constant);
    }
    for (const int constant : moved_) {
      if (!is_at_bound(constant)) explain_by(constant);
    }
    const std::size_t earlier = moved_.size();
    while (!open.empty()) {
      const int best = std::ranges::max(open, {}, [&](int constant) {
        return effect(constant) < least_effect ? 0 : effect(constant) * problem_.unknowns[constant].preference;
      });
      if (effect(best) < least_effect) break;
      std::erase(open, best);
      const auto counts = [&](int constant) { return problem_.unknowns[constant].counts; };
      const bool room = !counts(best) || std::ranges::count_if(moved_, counts) < problem_.most_moved;
      findings_[best] = room ? Finding::moved : Finding::over_limit;
      if (!room) continue;
      moved_.push_back(best);
      explain_by(best);
    }
    return moved_.size() > earlier;
  }

  double loss(const Point& point, const Column& errors) const {
    double sum = 0;
    for (std::size_t run = 0; run < errors.size(); ++run)
      sum += problem_.observations[run].weight * std::hypot(1, errors[run] / run_to_run);
    for (const int constant : moved_) {
      const Unknown& unknown = problem_.unknowns[constant];
      sum += std::pow(point.common[constant] / unknown.spread, 2) / 2;
      for (int gpu = 0; gpu < problem_.gpus && unknown.between_gpus > 0; ++gpu)
        sum += std::pow(point.own[gpu][constant] / unknown.between_gpus, 2) / 2;
    }
    return sum;
  }

  std::vector<Column> slopes() const {
    const auto probed = problem_.errors(transformed(moved_, [&](int constant) {
      Moves moves = point_.moves();
      for (std::vector<double>& of_gpu : moves) of_gpu[constant] += probe;
      return moves;
    }));
    return transformed(probed, [&](Column column) {
      for (std::size_t run = 0; run < column.size(); ++run) column[run] = (column[run] - errors_[run]) / probe;
      return column;
    });
  }

  /// Sets the move of `constant` that is common, or else that of `gpu`, to its best for the linearised `errors`.
  void descend(Point& point, int constant, int gpu, const Column& slope, Column& errors) const {
    const Unknown& unknown = problem_.unknowns[constant];
    const auto concerns = [&](int type) { return gpu < 0 || type == gpu; };
    double& move = gpu < 0 ? point.common[constant] : point.own[gpu][constant];
    double curvature = std::pow(gpu < 0 ? unknown.spread : unknown.between_gpus, -2);
    double gradient = move * curvature;
    for (std::size_t run = 0; run < errors.size(); ++run) {
      if (!concerns(problem_.observations[run].gpu)) continue;
      const double weight = problem_.observations[run].weight /
                            (run_to_run * std::sqrt(run_to_run * run_to_run + errors[run] * errors[run]));
      gradient += weight * slope[run] * errors[run];
      curvature += weight * slope[run] * slope[run];
    }
    double change = -gradient / curvature;
    for (int type = 0; type < problem_.gpus; ++type) {
      if (!concerns(type)) continue;
      const double whole = point.common[constant] + point.own[type][constant];
      const double from = point_.common[constant] + point_.own[type][constant];
      change = std::min(change, std::min(unknown.most[type], from + longest_step) - whole);
      change = std::max(change, std::max(unknown.least[type], from - longest_step) - whole);
    }
    move += change;
    for (std::size_t run = 0; run < errors.size(); ++run)
      errors[run] += concerns(problem_.observations[run].gpu) ? change * slope[run] : 0;
  }

  Point linearised_best() const {
    const std::vector<Column> columns = slopes();
    Point point = point_;
    Column errors = errors_;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t i = 0; i < moved_.size(); ++i) {
        const int types = problem_.unknowns[moved_[i]].between_gpus > 0 ? problem_.gpus : 0;
        for (int gpu = -1; gpu < types; ++gpu) descend(point, moved_[i], gpu, columns[i], errors);
      }
    }
    return point;
  }

  Point towards(const Point& target, double share) const {
    Point point = point_;
    for (const int constant : moved_) {
      point.common[constant] = std::lerp(point.common[constant], target.common[constant], share);
      for (int gpu = 0; gpu < problem_.gpus; ++gpu)
        point.own[gpu][constant] = std::lerp(point.own[gpu][constant], target.own[gpu][constant], share);
    }
    return point;
  }

  /// Takes one step, and says whether another is worth it.
  bool improve() {
    const Point target = linearised_best();
    const double before = loss(point_, errors_);
    for (const double share : {1.0, 0.5, 0.2}) {
      Point trial = towards(target, share);
      Column errors = problem_.errors({trial.moves()}).front();
      const double after = loss(trial, errors);
      if (after >= before) continue;
      point_ = std::move(trial);
      errors_ = std::move(errors);
      return before - after > least_gain * std::sqrt(before);
    }
    return false;
  }

  const FitProblem& problem_;
  int count_;
  Point point_;
  std::vector<int> moved_;
  std::vector<Finding> findings_;
  Column errors_;
};

}  // namespace

Solution solve(const FitProblem& problem) { return GaussNewton(problem).solve(); }

}  // namespace bubblesim::calibrate
