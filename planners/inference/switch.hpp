#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/workload/workload.hpp"

/// When hybrid-CFG stops running both branches of guidance (Jung et al., arXiv 2602.21760). The paper's M is the
/// discrepancy curve, L the window, and k the split steps. Steps count from 0.
namespace bubblesim::inference::planning {

struct SwitchRule {
  int window = 12;
  double threshold = 0.0004;
  int cap = 15;
  int split_steps = 5;
};

/// The paper's settings: SD3's for diffusion transformers, and SDXL's for any other model.
SwitchRule default_switch_rule(Family family);

enum class SwitchCause : std::uint8_t { curve, cap, no_curve };
constexpr std::array<Named<SwitchCause>, 3> switch_causes{
    {{"curve", SwitchCause::curve}, {"cap", SwitchCause::cap}, {"cap, no curve", SwitchCause::no_curve}}};

/// Steps `tau1` + 1 to `tau2` are split. Neither lies past the last step. The curve shows that it is flat only once
/// step `tau1` is over and its modules' outputs are gone, so then the first of these steps is a full pass that keeps
/// them.
struct SwitchPoints {
  int tau1 = 0, tau2 = 0;
  SwitchCause cause = SwitchCause::no_curve;

  bool splits(int step) const { return tau1 + (cause == SwitchCause::curve ? 1 : 0) < step && step <= tau2; }
};

/// τ1 is the first step i ≥ L at which 0 ≤ (M[i − L] − M[i]) / L < threshold, or the cap if that comes first.
/// `discrepancy` may be empty, or shorter than the run.
SwitchPoints choose_switch(const std::vector<double>& discrepancy, const SwitchRule& rule, int steps);

/// Reads a curve: a number per line, with comments from '#'. Throws InputError, with the line, for anything else. A
/// blank line between two numbers is a missing step, unless the whole file is spaced that way, or it has
/// a number for each of the run's `steps`.
std::vector<double> parse_discrepancy(const std::string& text, const std::string& file, int steps = 0);

}  // namespace bubblesim::inference::planning
