#include "cli/output/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/output/terminal.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

Json number_or_null(std::optional<double> value) { return value ? json_number(*value) : Json(); }
Json whole_or_null(std::optional<double> value) { return value ? json_number(std::round(*value)) : Json(); }

std::string percent_cell(std::optional<double> share) { return share ? fmt::format("{:.1f}%", 100 * *share) : ""; }
std::string signed_percent(double share) { return fmt::format("{:+.1f}%", 100 * share); }

std::string error_cell(std::optional<double> measured, std::optional<double> predicted) {
  return measured && predicted ? signed_percent(*predicted / *measured - 1) : "";
}

std::string mean_with_count(const validate::ErrorSum& sum) {
  return sum.rows == 0 ? "" : fmt::format("{} ({})", percent_cell(sum.mean()), sum.rows);
}

Table without_empty_columns(Table table) {
  for (auto column = std::ssize(table.columns); column-- > 0;) {
    if (!std::ranges::all_of(table.rows, [&](const auto& row) { return row[column].empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

Table runs_table(const std::vector<validate::RunOutcome>& runs) {
  Table table({{"Run", flush_left},
               {"Stack", flush_left},
               {"Use", flush_left},
               {"Predicted"},
               {"Measured"},
               {"Error"},
               {"Peak memory"},
               {"Its error"},
               {"Speed-up"},
               {"Its error"}});
  for (const validate::RunOutcome& run : runs) {
    const validate::Prediction& predicted = run.predicted;
    table.add({run.row.text("id"), run.stack(), run.row.text("use"),
               predicted.seconds ? format_seconds(*predicted.seconds) : "failed",
               run.seconds ? format_seconds(*run.seconds) : "", error_cell(run.seconds, predicted.seconds),
               predicted.peak_bytes ? format_memory(*predicted.peak_bytes) : "",
               error_cell(run.peak_bytes, predicted.peak_bytes),
               predicted.speedup ? fmt::format("{:.2f}×", *predicted.speedup) : "",
               error_cell(run.speedup, predicted.speedup)});
  }
  return without_empty_columns(std::move(table));
}

Table accuracy_table(const std::vector<validate::Accuracy>& accuracies) {
  Table table({{"Set", flush_left},
               {"Quantity", flush_left},
               {"Target"},
               {"Mean error (rows)"},
               {"Fitted"},
               {"Held out"},
               {"Bias"},
               {"Worst"},
               {"Pairs in order"},
               {"In range"}});
  for (const validate::Accuracy& of : accuracies) {
    table.add({of.set, of.quantity, percent_cell(of.target), mean_with_count(of.all), mean_with_count(of.fitted),
               mean_with_count(of.held_out), signed_percent(of.all.with_sign / of.all.rows),
               signed_percent(of.all.worst), of.pairs > 0 ? fmt::format("{} of {}", of.ordered_pairs, of.pairs) : "",
               of.ranges > 0 ? fmt::format("{} of {}", of.held_ranges, of.ranges) : ""});
  }
  return without_empty_columns(std::move(table));
}

std::string markdown_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\|<>[]*`&").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_table(const Table& table) {
  if (table.columns.empty()) return "";
  std::string text, rule;
  for (const Table::Column& column : table.columns) {
    text += "| " + column.heading + " ";
    rule += column.align == flush_left ? "|---" : "|--:";
  }
  text += "|\n" + rule + "|\n";
  for (const std::vector<std::string>& row : table.rows) {
    for (const std::string& cell : row) text += "| " + markdown_escaped(cell) + " ";
    text += "|\n";
  }
  return text;
}

/// A line for each missed target and each remark, and one on the order of configurations.
std::vector<std::string> findings(const std::vector<validate::Accuracy>& accuracies) {
  std::vector<std::string> lines;
  std::int64_t pairs = 0;
  std::int64_t ordered = 0;
  for (const validate::Accuracy& of : accuracies) {
    pairs += of.pairs;
    ordered += of.ordered_pairs;
    std::string said;
    for (const auto& [rows, sum] : {std::pair{"all rows", &of.all}, {"the held-out rows", &of.held_out}}) {
      const double excess = sum->mean().value_or(0) - of.target.value_or(0);
      if (!of.target || excess <= 0) continue;
      said += fmt::format(" The target is missed by {:.1f} points on {}.", 100 * excess, rows);
    }
    if (!of.remark.empty()) said += " " + of.remark;
    if (!said.empty()) lines.push_back(fmt::format("{}, {}:{}", of.set, of.quantity, said));
  }
  if (pairs > 0) {
    lines.push_back(
        fmt::format("Of {} pairs of configurations for one job that were measured more than {:.0f}% apart, "
                    "{} ({}) are predicted in the measured order.",
                    pairs, 100 * validate::distinct_times, ordered,
                    percent_cell(static_cast<double>(ordered) / static_cast<double>(pairs))));
  }
  return lines;
}

Json run_json(const validate::RunOutcome& run) {
  const validate::Prediction& predicted = run.predicted;
  return {{"id", run.row.text("id")},
          {"predicted_seconds", number_or_null(predicted.seconds)},
          {"predicted_seconds_range",
           predicted.range ? Json::array({predicted.range->low, predicted.range->high}) : Json()},
          {"predicted_out_of_memory", predicted.out_of_memory},
          {"predicted_peak_bytes", whole_or_null(predicted.peak_bytes)},
          {"predicted_speedup", number_or_null(predicted.speedup)},
          {"measured_seconds", number_or_null(run.seconds)},
          {"measured_peak_bytes", whole_or_null(run.peak_bytes)},
          {"measured_speedup", number_or_null(run.speedup)},
          {"set", run.set},
          {"kind", predicted.kind.empty() ? Json() : Json(predicted.kind)},
          {"job", fingerprint(run.job())},
          {"stack", run.stack()},
          {"read_as", predicted.seconds ? Json(run.read_as()) : Json()},
          {"error", predicted.seconds ? Json() : Json(predicted.error)}};
}

Json accuracy_json(const validate::Accuracy& of) {
  return {{"set", of.set},
          {"quantity", of.quantity},
          {"rows", of.all.rows},
          {"mean_error", number_or_null(of.all.mean())},
          {"fitted_mean_error", number_or_null(of.fitted.mean())},
          {"held_out_mean_error", number_or_null(of.held_out.mean())},
          {"bias", of.all.with_sign / of.all.rows},
          {"worst_error", of.all.worst},
          {"pairs", of.pairs},
          {"ordered_pairs", of.ordered_pairs},
          {"ranges", of.ranges},
          {"held_ranges", of.held_ranges},
          {"target", number_or_null(of.target)}};
}

}  // namespace

Json validation_json(const std::vector<validate::RunOutcome>& runs, const std::vector<validate::Accuracy>& accuracies) {
  return {{"format", 1}, {"rows", transformed(runs, run_json)}, {"sets", transformed(accuracies, accuracy_json)}};
}

std::string runs_text(const std::vector<validate::RunOutcome>& runs) { return runs_table(runs).text(); }

std::string accuracy_text(const std::vector<validate::Accuracy>& accuracies) {
  std::string text = accuracy_table(accuracies).text();
  for (const std::string& line : findings(accuracies)) text += "\n" + wrapped(line);
  return text;
}

std::string validation_page(const std::vector<validate::RunOutcome>& runs,
                            const std::vector<validate::Accuracy>& accuracies) {
  std::string page =
      "# Error against measured runs\n\n"
      "Written by `bubblesim validate`; docs/validation.md gives the method. An error is predicted / measured − 1.\n"
      "Means are of absolute errors, and the bias is the mean with signs. No constant was fitted on a held-out "
      "row.\n\n" +
      markdown_table(accuracy_table(accuracies)) + "\n";
  for (const std::string& line : findings(accuracies)) page += "- " + markdown_escaped(line) + "\n";
  return page + "\n## Runs\n\n" + markdown_table(runs_table(runs));
}

}  // namespace bubblesim::output
