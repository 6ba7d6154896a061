#include "planners/schedule/integer_program.hpp"

#include <glpk.h>

#include <algorithm>
#include <cmath>
#include <csetjmp>

namespace bubblesim::schedule {
namespace {

int glpk_bound_kind(double least, double most) {
  if (std::isinf(least)) return std::isinf(most) ? GLP_FR : GLP_UP;
  if (std::isinf(most)) return GLP_LO;
  return least < most ? GLP_DB : GLP_FX;
}

}  // namespace

/// One call of the solver. GLPK reports an internal failure by a jump, so nothing on the stack below `guarded` may
/// need destroying.
struct IntegerProgram::Run {
  const IntegerProgram& program;
  int nodes_left;
  std::vector<double> incumbent;  ///< From index 1.
  Solution solution;
  bool offered = false;
  std::jmp_buf on_failure{};

  void guarded() {
    glp_term_hook([](void*, const char*) { return 1; }, nullptr);
    glp_error_hook([](void* run) { std::longjmp(static_cast<Run*>(run)->on_failure, 1); }, this);
    if (setjmp(on_failure) == 0) {
      search(load());
    } else {
      solution.status = SolverStatus::unknown;
      solution.bound = -no_limit;
    }
    glp_free_env();
  }

  glp_prob* load() const {
    glp_prob* problem = glp_create_prob();
    for (const Variable& variable : program.variables_) {
      const int column = glp_add_cols(problem, 1);
      glp_set_col_bnds(problem, column, glpk_bound_kind(variable.least, variable.most), variable.least, variable.most);
      glp_set_col_kind(problem, column, variable.integer ? GLP_IV : GLP_CV);
      glp_set_obj_coef(problem, column, variable.cost);
    }
    for (const Row& row : program.rows_) {
      const int index = glp_add_rows(problem, 1);
      glp_set_row_bnds(problem, index, glpk_bound_kind(row.least, row.most), row.least, row.most);
      glp_set_mat_row(problem, index, static_cast<int>(row.columns.size()) - 1, row.columns.data(), row.factors.data());
    }
    return problem;
  }

  void search(glp_prob* problem) {
    glp_smcp simplex;
    glp_init_smcp(&simplex);
    simplex.msg_lev = GLP_MSG_OFF;
    simplex.meth = GLP_DUALP;
    simplex.it_lim = 50'000;
    if (glp_simplex(problem, &simplex) != 0) return;
    if (glp_get_status(problem) == GLP_NOFEAS) solution.status = SolverStatus::infeasible;
    if (glp_get_status(problem) != GLP_OPT) return;
    solution.bound = glp_get_obj_val(problem);

    glp_iocp branching;
    glp_init_iocp(&branching);
    branching.msg_lev = GLP_MSG_OFF;
    branching.br_tech = GLP_BR_FFV;
    branching.tol_int = 1e-7;
    branching.cb_func = [](glp_tree* tree, void* run) { static_cast<Run*>(run)->watch(tree); };
    branching.cb_info = this;
    glp_intopt(problem, &branching);
    const int status = glp_mip_status(problem);
    if (status == GLP_NOFEAS) solution.status = SolverStatus::infeasible;
    if (status != GLP_OPT && status != GLP_FEAS) return;
    solution.status = status == GLP_OPT ? SolverStatus::optimal : SolverStatus::gap;
    solution.bound = status == GLP_OPT ? glp_mip_obj_val(problem) : std::min(solution.bound, glp_mip_obj_val(problem));
    for (int v = 0; v < std::ssize(solution.values); ++v) solution.values[v] = glp_mip_col_val(problem, v + 1);
  }

  void watch(glp_tree* tree) {
    if (glp_ios_reason(tree) == GLP_IHEUR && incumbent.size() > 1 && !offered) {
      offered = true;
      glp_ios_heur_sol(tree, incumbent.data());
    }
    if (glp_ios_reason(tree) != GLP_IPREPRO) return;
    if (const int best = glp_ios_best_node(tree); best != 0)
      solution.bound = std::max(solution.bound, glp_ios_node_bound(tree, best));
    if (nodes_left-- <= 0) glp_ios_terminate(tree);
  }
};

int IntegerProgram::add_real(double least, double most, double cost) {
  variables_.push_back({least, most, cost});
  return static_cast<int>(variables_.size()) - 1;
}

int IntegerProgram::add_binary(double cost) {
  variables_.push_back({0, 1, cost, true});
  return static_cast<int>(variables_.size()) - 1;
}

void IntegerProgram::add_row(double least, std::vector<Term> terms, double most) {
  std::ranges::stable_sort(terms, [](const Term& a, const Term& b) { return a.variable < b.variable; });
  Row row{least, most};
  for (const Term& term : terms) {
    if (row.columns.back() != term.variable + 1) {
      row.columns.push_back(term.variable + 1);
      row.factors.push_back(0);
    }
    row.factors.back() += term.factor;
  }
  rows_.push_back(std::move(row));
}

IntegerProgram::Solution IntegerProgram::solve(int nodes, const std::vector<double>& incumbent) const {
  Run run{*this, nodes, {0}, {.values = std::vector<double>(variables_.size())}};
  run.incumbent.insert(run.incumbent.end(), incumbent.begin(), incumbent.end());
  run.guarded();
  if (run.solution.status > SolverStatus::gap) run.solution.values.clear();
  return std::move(run.solution);
}

}  // namespace bubblesim::schedule
