#include "cli/output/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/output/terminal.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

using calibrate::CalibratedRun;
using calibrate::Calibration;
using calibrate::ConstantChange;
using calibrate::Finding;

constexpr Named<Finding> finding_names[] = {{"moved", Finding::moved},
                                            {"no_effect", Finding::no_effect},
                                            {"confounded", Finding::confounded},
                                            {"over_limit", Finding::over_limit}};

std::optional<double> mean_error(const Calibration& calibration, bool held_out, double CalibratedRun::*seconds) {
  double sum = 0, count = 0;
  for (const CalibratedRun& run : calibration.runs) {
    if (run.held_out != held_out) continue;
    sum += std::abs(run.*seconds / run.measured - 1);
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::string moved_text(const Calibration& calibration) {
  Table table({{"GPU", flush_left}, {"constant", flush_left}, {"before"}, {"after"}, {"", flush_left}});
  for (const ConstantChange& change : calibration.changes) {
    if (change.finding != Finding::moved) continue;
    table.add({change.gpu, std::string(change.constant->name), change.constant->text(change.before),
               change.constant->text(change.after), change.at_bound ? "at the end of its range" : ""});
  }
  return table.rows.empty() ? "\nNo constant changes these times enough to be fitted.\n" : table.section();
}

std::string left_text(const Calibration& calibration, Finding finding, const char* why) {
  std::vector<std::string> names;
  for (const ConstantChange& change : calibration.changes) {
    if (change.finding == finding && std::ranges::count(names, change.constant->name) == 0)
      names.emplace_back(change.constant->name);
  }
  return names.empty() ? "" : fmt::format("Left alone, since {}: {}.\n", why, join(names, ", "));
}

std::string calibrated_runs_text(const Calibration& calibration) {
  constexpr std::size_t most_shown = 40;
  if (calibration.runs.size() > most_shown) return "";
  Table table({{"run", flush_left}, {"measured"}, {"before"}, {"error"}, {"after"}, {"error"}, {"", flush_left}});
  for (const CalibratedRun& run : calibration.runs) {
    const auto error = [&](double seconds) { return fmt::format("{:+.1f}%", 100 * (seconds / run.measured - 1)); };
    table.add({run.id, format_seconds(run.measured), format_seconds(run.before), error(run.before),
               format_seconds(run.after), error(run.after), run.held_out ? "held out" : ""});
  }
  return table.section();
}

std::string errors_text(const Calibration& calibration) {
  std::string text;
  for (const bool held_out : {true, false}) {
    const auto before = mean_error(calibration, held_out, &CalibratedRun::before);
    const auto after = mean_error(calibration, held_out, &CalibratedRun::after);
    if (!before || !after) continue;
    text += fmt::format("The mean error on the {} rows goes from {} to {}.\n", held_out ? "held-out" : "fitted",
                        format_percent(*before), format_percent(*after));
  }
  return text;
}

std::string advice_text(const Calibration& calibration) {
  constexpr double poor_fit = 0.15, large_guess = 0.1;
  const auto error = [](const CalibratedRun& run) { return run.held_out ? 0 : std::abs(run.after / run.measured - 1); };
  std::string text;
  if (const CalibratedRun worst = std::ranges::max(calibration.runs, {}, error); error(worst) > poor_fit) {
    text += fmt::format(
        "No constants in their physical ranges explain these times: {} is still {} off. Check its flags, units and "
        "link rates, and whether it includes data loading or encoders.\n",
        printable(in_quotes(worst.id)), format_percent(error(worst)));
  }
  const auto guessed = [&](const auto& type) { return calibrate::guessed_move(calibration, type.first) > large_guess; };
  if (std::ranges::any_of(calibration.stack.runs, guessed))
    text += "A slower or faster host would explain these times as well. Also time another size of microbatch.\n";
  if (!calibration.stack.runs.empty()) text += "GPU types without runs take most of this change too.\n";
  return text;
}

}  // namespace

Json calibration_json(const Calibration& calibration, const std::string& path) {
  const auto change_json = [](const ConstantChange& change) {
    return Json{
        {"gpu", change.gpu},       {"name", change.constant->name}, {"finding", name_of(finding_names, change.finding)},
        {"before", change.before}, {"after", change.after},         {"at_bound", change.at_bound}};
  };
  const auto run_json = [](const CalibratedRun& run) {
    return Json{{"id", run.id},
                {"held_out", run.held_out},
                {"measured_seconds", run.measured},
                {"seconds_before", run.before},
                {"seconds_after", run.after}};
  };
  return {{"format", 1},
          {"stack", path},
          {"started_from", calibration.start},
          {"constants", transformed(calibration.changes, change_json)},
          {"rows", transformed(calibration.runs, run_json)}};
}

std::string calibration_text(const Calibration& calibration, const std::string& path) {
  const auto fitted = std::ranges::count(calibration.runs, false, &CalibratedRun::held_out);
  return printable(
             fmt::format("Fitted to {}, starting from the stack {}.", counted(fitted, "row"), calibration.start)) +
         '\n' + moved_text(calibration) + '\n' +
         left_text(calibration, Finding::confounded, "the rows cannot tell them from those above") +
         left_text(calibration, Finding::no_effect, "the rows hardly depend on them") +
         left_text(calibration, Finding::over_limit, "a stack has at most eight constants") +
         calibrated_runs_text(calibration) + '\n' + errors_text(calibration) + advice_text(calibration) +
         printable(fmt::format("Wrote {0}. Give --stack {0} to use it.", path)) + '\n';
}

}  // namespace bubblesim::output
