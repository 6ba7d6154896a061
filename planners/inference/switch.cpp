#include "planners/inference/switch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "planners/inference/settings.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::inference::planning {
namespace {

std::optional<int> first_flat_step(const std::vector<double>& curve, const SwitchRule& rule, int last_step) {
  for (int step = rule.window; step <= last_step && step < std::ssize(curve); ++step) {
    const double fall = (curve[step - rule.window] - curve[step]) / rule.window;
    if (fall >= 0 && fall < rule.threshold) return step;
  }
  return std::nullopt;
}

/// A spreadsheet's errors, such as #N/A and #DIV/0!, stand where a number should, and so are not comments.
std::string_view without_comment(std::string_view line) {
  line = trim(line);
  const bool error = line.size() > 3 && line.starts_with('#') &&
                     line.find_first_not_of("#ABCDEFGHIJKLMNOPQRSTUVWXYZ0/!?,;") == std::string_view::npos &&
                     line.find_first_of("/!?") != std::string_view::npos;
  return error ? line : trim(line.substr(0, line.find('#')));
}

/// A line of a one-column CSV file, without its quotes and any separator at its end.
std::string_view only_cell(std::string_view text) {
  while (text.size() > 1 && (text.ends_with(',') || text.ends_with(';'))) text = trim(text.substr(0, text.size() - 1));
  return text.size() > 2 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2) : text;
}

double parse_curve_value(std::string_view text, const Place& place) {
  double value = 0;
  try {
    value = parse_number(only_cell(text), place);
  } catch (const InputError&) {
    throw InputError(place,
                     fmt::format("{} is not a finite number; write one number per line, such as 0.031, and start "
                                 "a heading or a comment with #",
                                 in_quotes(text)));
  }
  if (value < 0) throw InputError(place, "a discrepancy cannot be negative; record the ratio of the absolute values");
  return value;
}

/// The blank lines between two numbers.
struct Spacing {
  int blank_lines = 0;
  int last_blank_line = 0;
};

/// `spacings[i]` follows the number of step i.
void check_no_gap(const std::vector<Spacing>& spacings, const std::string& file) {
  // One interval alone cannot show that a file is double-spaced.
  const int usual = spacings.size() < 2 ? 0 : std::ranges::min(spacings, {}, &Spacing::blank_lines).blank_lines;
  for (std::size_t i = 0; i < spacings.size(); ++i) {
    const auto [blank_lines, last_blank_line] = spacings[i];
    if (blank_lines == usual) continue;
    throw InputError(
        {file, last_blank_line - (blank_lines - usual - 1)},
        fmt::format("the curve has a gap at step {}; fill in its number, or remove the blank line", i + 1));
  }
}

}  // namespace

SwitchRule default_switch_rule(Family family) {
  if (family == Family::diffusion_transformer) return {.window = 15, .threshold = 0.0001, .cap = 40};
  return {};
}

SwitchPoints choose_switch(const std::vector<double>& discrepancy, const SwitchRule& rule, int steps) {
  const int latest = std::min(rule.cap, steps - 1);
  const std::optional<int> flat = first_flat_step(discrepancy, rule, latest);
  SwitchPoints points{.tau1 = flat.value_or(latest)};
  points.tau2 = points.tau1 + std::min(rule.split_steps, steps - 1 - points.tau1);
  if (!discrepancy.empty()) points.cause = flat ? SwitchCause::curve : SwitchCause::cap;
  return points;
}

std::vector<double> parse_discrepancy(const std::string& text, const std::string& file, int steps) {
  std::vector<double> curve;
  std::vector<Spacing> spacings;
  Spacing spacing;
  int line = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view whole = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
    ++line;
    if (trim(whole).empty()) spacing = {spacing.blank_lines + 1, line};
    const std::string_view value = without_comment(whole);
    if (value.empty()) continue;
    if (curve.size() == most_denoising_steps) {
      throw InputError({file, line},
                       fmt::format("the curve is over the limit of {} steps; give one number per denoising step",
                                   most_denoising_steps));
    }
    if (!curve.empty()) spacings.push_back(spacing);
    spacing = {};
    curve.push_back(parse_curve_value(value, {file, line}));
  }
  if (curve.empty()) throw InputError({file}, "the curve has no numbers; write one per line, for each denoising step");
  if (static_cast<int>(curve.size()) != steps) check_no_gap(spacings, file);
  return curve;
}

}  // namespace bubblesim::inference::planning
