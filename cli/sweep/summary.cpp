#include "cli/sweep/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/frame/output.hpp"
#include "cli/sweep/row.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

constexpr std::size_t most_rows_shown = 10;

/// Higher is better.
double row_merit(const Json& result) {
  return result.contains("latency_seconds") ? -result["latency_seconds"].get<double>()
                                            : result.at("samples_per_second").get<double>();
}

}  // namespace

void SweepSummary::add(const Json& result) {
  const std::string& status = result.at("status").get_ref<const std::string&>();
  ++rows_;
  ++statuses_.try_emplace(status, Status{0, rows_, result.at("reason")}).first->second.rows;
  if (status != "ok") return;
  const auto place = std::ranges::upper_bound(fastest_, row_merit(result), std::greater(), row_merit);
  if (place == fastest_.end() && fastest_.size() == most_rows_shown) return;
  fastest_.insert(place, result);
  if (fastest_.size() > most_rows_shown) fastest_.pop_back();
}

bool SweepSummary::any_failed() const { return statuses_.contains(failed_status); }

std::string SweepSummary::text(const Json& heading) const {
  std::string text = fmt::format("{}: {}\n\n{}", printable(heading.at("name").get<std::string>()),
                                 counted(rows_, "point"), fastest_text(heading));
  for (const std::string name : {"ok", "out_of_memory", "infeasible", failed_status.data()}) {
    const auto found = statuses_.find(name);
    if (found == statuses_.end()) continue;
    const Status& status = found->second;
    text += fmt::format("{} {}", status.rows, name);
    text += name == "ok" ? "\n" : fmt::format(" (row {}: {})\n", status.first_row, printable(status.first_reason));
  }
  return text;
}

std::string SweepSummary::fastest_text(const Json& heading) const {
  if (fastest_.empty()) return "";
  const bool all_shown = statuses_.at("ok").rows == std::ssize(fastest_);
  const bool inferring = heading.at("command") == name_of(questions, Question::infer);
  const bool tuned = std::ranges::any_of(fastest_, [](const Json& result) { return result.contains("search"); });
  std::vector<Table::Column> columns;
  for (const Json& axis : heading.at("axes"))
    columns.push_back({printable(axis.at("name").get<std::string>()), Table::Align::left});
  columns.insert(columns.end(),
                 {{inferring ? "latency" : "samples/s"}, {"peak memory"}, {tuned ? "plan" : "", Table::Align::left}});
  Table table(columns);
  for (const Json& result : fastest_) {
    std::vector<std::string> cells(result.at("point").begin(), result.at("point").end());
    cells.push_back(inferring ? format_seconds(-row_merit(result)) : fmt::format("{:.4g}", row_merit(result)));
    cells.push_back(format_memory(result.at("peak_memory_bytes")));
    if (result.contains("search")) cells.push_back(result.at("label"));
    table.add(std::move(cells));
  }
  return (all_shown ? "" : fmt::format("The {} fastest that fit:\n", most_rows_shown)) + table.text() + '\n';
}

}  // namespace bubblesim
