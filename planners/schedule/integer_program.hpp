#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace bubblesim::schedule {

enum class SolverStatus : std::uint8_t {
  optimal,
  gap,      ///< The nodes ran out with a solution in hand.
  unknown,  ///< They ran out without one.
  infeasible,
};

/// A mixed-integer program to be minimised, and the one place that calls GLPK.
class IntegerProgram {
 public:
  static constexpr double no_limit = std::numeric_limits<double>::infinity();

  struct Term {
    int variable = 0;
    double factor = 1;
  };
  struct Solution {
    SolverStatus status = SolverStatus::unknown;
    double bound = -no_limit;    ///< No solution costs less.
    std::vector<double> values;  ///< Empty unless `optimal` or `gap`.
  };

  /// These return the variable's index, which counts up from 0.
  int add_real(double least, double most, double cost = 0);
  int add_binary(double cost = 0);
  /// least ≤ the sum ≤ most. A variable may repeat.
  void add_row(double least, std::vector<Term> terms, double most = no_limit);

  /// Explores at most `nodes` of the search tree, so the answer does not depend on the machine's speed. `incumbent` is
  /// a known solution, or empty.
  Solution solve(int nodes, const std::vector<double>& incumbent = {}) const;

 private:
  struct Variable {
    double least = 0, most = 0, cost = 0;
    bool integer = false;
  };
  struct Row {
    double least = 0, most = 0;
    std::vector<int> columns{0};  ///< GLPK counts from 1, in these two as well.
    std::vector<double> factors{0};
  };
  struct Run;

  std::vector<Variable> variables_;
  std::vector<Row> rows_;
};

}  // namespace bubblesim::schedule
