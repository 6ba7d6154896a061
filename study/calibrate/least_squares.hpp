#pragma once

#include <cstdint>
#include <functional>
#include <vector>

/// Fits positive constants to measured times, with a pull towards what was believed before (docs/validation.md). All
/// figures here are logarithms. A constant moves by an amount that is common to all GPU types, and by one of each
/// type's own.
namespace bubblesim::calibrate {

/// Per GPU type, and then per constant.
using Moves = std::vector<std::vector<double>>;

struct Unknown {
  double spread = 0;                ///< Of the common move.
  double between_gpus = 0;          ///< Of a type's own; 0 if they have none.
  double preference = 1;            ///< On its effect, in choosing which constant moves next.
  std::vector<double> least, most;  ///< Of the whole move, per GPU type.
  bool counts = true;               ///< Towards `most_moved`.
};

struct Observation {
  int gpu = 0;
  double weight = 1;
};

struct FitProblem {
  int gpus = 1;  ///< Types, with or without observations.
  std::vector<Unknown> unknowns;
  std::vector<Observation> observations;
  int most_moved = 0;
  /// For each of several moves, the logarithm of predicted over measured for each observation.
  std::function<std::vector<std::vector<double>>(const std::vector<Moves>&)> errors;
};

enum class Finding : std::uint8_t {
  moved,
  no_effect,   ///< The observations hardly depend on it.
  confounded,  ///< They cannot tell it from those that moved.
  over_limit,  ///< They could, but `most_moved` others matter more.
};

struct Solution {
  Moves moves;
  std::vector<Finding> findings;      ///< Per constant.
  std::vector<double> before, after;  ///< The errors.
};

/// Moves only constants that the observations can tell apart, and so never more than there are observations, unless
/// some end at a bound. Outliers count in proportion and not by their squares.
Solution solve(const FitProblem& problem);

}  // namespace bubblesim::calibrate
