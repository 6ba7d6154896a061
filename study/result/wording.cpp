#include "study/result/wording.hpp"

#include <fmt/core.h>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inline result {
namespace {

std::string unless_one(const char* name, int degree) { return degree > 1 ? name + std::to_string(degree) : ""; }

}  // namespace

std::string degrees_text(const PlanShape& shape) {
  return fmt::format("{}×{}{}{}{}", shape.pp, shape.dp, unless_one(" cp", shape.cp), unless_one(" ring", shape.ring),
                     unless_one(" tp", shape.tp));
}

std::string recompute_text(const PlanShape& shape) {
  if (shape.recomputed_blocks == 0 || shape.recompute.empty()) return "none";
  return shape.recompute == "blocks" && shape.recomputed_blocks ? counted(*shape.recomputed_blocks, "block")
                                                                : shape.recompute;
}

std::string plan_text(const PlanShape& shape) {
  if (shape.pp == 0) return shape.gpus > 0 ? counted(shape.gpus, "GPU") : "";
  std::string text = fmt::format("pp {} × dp {}{}{}{}", shape.pp, shape.dp, unless_one(" × cp ", shape.cp),
                                 unless_one(" × tp ", shape.tp), unless_one(", ring ", shape.ring));
  if (shape.microbatches > 0 && shape.microbatch_size > 0)
    text += fmt::format(", {} of {}", counted(shape.microbatches, "microbatch", "microbatches"), shape.microbatch_size);
  if (shape.pp > 1) {
    if (shape.layout == "pp-inside") text += ", pp-inside";
    if (!shape.sharding.empty() && shape.sharding != "none") text += ", sharded " + shape.sharding;
    if (shape.skips == "direct") text += ", direct skips";
  }
  if (const std::string again = recompute_text(shape); again != "none")
    text += shape.recompute == "blocks" ? ", recomputing " + again : fmt::format(", {} recomputation", again);
  return text;
}

std::string denoising_text(int steps, bool guidance) {
  return fmt::format("{} {} guidance", counted(steps, "step"), guidance ? "with" : "without");
}

StepSpans spans_of(const std::vector<int>& steps) {
  StepSpans spans;
  for (const int step : steps) {
    if (spans.empty() || spans.back()[1] + 1 < step) spans.push_back({step, step});
    spans.back()[1] = step;
  }
  return spans;
}

int step_count(const StepSpans& spans) {
  int count = 0;
  for (const auto& [first, last] : spans) count += last - first + 1;
  return count;
}

std::string spans_text(const StepSpans& spans) {
  const auto text = [](const std::array<int, 2>& span) {
    return span[0] == span[1] ? std::to_string(span[0]) : fmt::format("{}–{}", span[0], span[1]);
  };
  return join(transformed(spans, text), ", ");
}

}  // namespace bubblesim::inline result
