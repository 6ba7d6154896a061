#pragma once

#include <array>
#include <string>
#include <vector>

#include "study/result/result.hpp"

/// What starts a simulated plan in real software, and what of it that software cannot express (docs/launching.md).
namespace bubblesim::launch {

struct Launch {
  std::string software;  ///< As in `runs_in`.
  std::string title;
  std::string file, content;  ///< The name is empty if it needs none. The content of `plan_file` is the saved plan.
  std::string command;        ///< For a shell; empty if nothing comes close.
  // Sentences.
  std::vector<std::string> steps;  ///< What the user's own script or machine must do besides.
  std::vector<std::string> gaps;   ///< Where the run will differ from the simulation.
};

inline const std::string accelerate_file = "accelerate.yaml", deepspeed_file = "deepspeed.json",
                         plan_file = "plan.yaml", xdit_file = "xdit.args";
inline const std::array file_names{accelerate_file, deepspeed_file, plan_file, xdit_file};

/// One for each software that is made for this kind of plan, those without gaps first. The result was simulated.
/// Commands look for their files in `folder`.
std::vector<Launch> launches(const Result& result, const std::string& folder);

/// The software whose launch has no gaps.
std::vector<std::string> runs_in(const Result& result);

}  // namespace bubblesim::launch
