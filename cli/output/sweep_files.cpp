#include "cli/output/sweep_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/output/report/report.hpp"
#include "cli/output/sweep_csv.hpp"
#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "study/request/warnings.hpp"
#include "study/result/assumptions.hpp"
#include "study/sweep/journal.hpp"
#include "study/sweep/manifest.hpp"

namespace bubblesim::output {
namespace {

constexpr std::size_t most_rows_shown = 10;

struct StatusCount {
  int rows = 0;
  int first_row = 0;  ///< From 1.
  std::string first_reason;
};

/// What a finished sweep tells people.
struct SweepSummary {
  std::map<Status, StatusCount> counts;
  std::vector<sweep::StoredResult> fastest;  ///< Of those that fit, best first.
  DistinctAssumptions assumptions;
};

/// Higher is better.
double row_merit(const sweep::StoredResult& result) {
  return result.latency_seconds ? -*result.latency_seconds : result.samples_per_second.value_or(0);
}

void summarise(const sweep::StoredResult& result, int point, SweepSummary& summary) {
  ++summary.counts.try_emplace(result.status, StatusCount{0, point + 1, result.reason}).first->second.rows;
  summary.assumptions.add(result.assumptions);
  if (result.status != Status::ok) return;
  std::vector<sweep::StoredResult>& fastest = summary.fastest;
  const auto place = std::ranges::upper_bound(fastest, row_merit(result), std::greater(), row_merit);
  if (place == fastest.end() && fastest.size() == most_rows_shown) return;
  fastest.insert(place, result);
  if (fastest.size() > most_rows_shown) fastest.pop_back();
}

std::string fastest_text(const SweepSummary& summary, const sweep::Manifest& sweep) {
  if (summary.fastest.empty()) return "";
  const bool all_shown = summary.counts.at(Status::ok).rows == std::ssize(summary.fastest);
  const bool inferring = sweep.question == sweep::Question::infer;
  const bool tuned = std::ranges::any_of(summary.fastest, &sweep::StoredResult::searched);
  Table table(transformed(sweep.axes, [](const sweep::Axis& axis) {
    return Table::Column{printable(axis.name), flush_left};
  }));
  table.columns.insert(table.columns.end(), {{inferring ? "latency" : "samples/s"},
                                             {inferring ? "likely range" : "likely iteration"},
                                             {"peak memory"},
                                             {tuned ? "plan" : "", flush_left}});
  for (const sweep::StoredResult& result : summary.fastest) {
    std::vector<std::string> cells = sweep::point_texts(sweep.axes, result.coordinates);
    cells.push_back(inferring ? format_seconds(-row_merit(result)) : fmt::format("{:.4g}", row_merit(result)));
    cells.push_back(result.range_text());
    cells.push_back(format_memory(result.peak_memory_bytes.value_or(0)) + (result.tight ? ", tight" : ""));
    if (result.searched) cells.push_back(result.label);
    table.add(std::move(cells));
  }
  return (all_shown ? "" : fmt::format("The {} fastest that fit:\n", most_rows_shown)) + table.text() + '\n';
}

std::string summary_text(const SweepSummary& summary, const sweep::Manifest& sweep) {
  std::string text =
      fmt::format("{}: {}\n\n{}", printable(sweep.name), counted(sweep.points, "point"), fastest_text(summary, sweep));
  for (const auto& [status, count] : summary.counts) {
    text += fmt::format("{} {}", count.rows, name_of(statuses, status));
    text +=
        status == Status::ok ? "\n" : fmt::format(" (row {}: {})\n", count.first_row, printable(count.first_reason));
  }
  return text + assumptions_text(summary.assumptions.sentences());
}

}  // namespace

Outcome<Merged> merge_sweep(const std::string& out) {
  const sweep::Manifest manifest = sweep::only_manifest(out);
  const sweep::RowIndex rows(sweep::journals_in(out), manifest.points);
  if (const auto missing = rows.missing()) return *missing;

  const std::filesystem::path folder(out);
  const std::string heading = json_text(sweep::heading_json(manifest), -1);
  CsvFields fields;
  SweepData charts(manifest);
  SweepSummary summary;
  OutputFile json(folder / "results.json");
  json.write(heading.substr(0, heading.size() - 1) + ",\"results\":[");
  rows.for_each([&](const sweep::Row& row) {
    json.write((row.point == 0 ? "\n" : ",\n") + sweep::result_text(row));
    const sweep::StoredResult result = sweep::stored_result(row, manifest.axes);
    fields.add(result);
    charts.add(result);
    summarise(result, row.point, summary);
  });
  json.write("\n]}\n");

  const std::vector<std::string> columns = fields.names();
  OutputFile csv(folder / "results.csv");
  csv.write(csv_heading(manifest.axes, columns));
  rows.for_each([&](const sweep::Row& row) {
    csv.write(csv_line(manifest.axes, columns, sweep::stored_result(row, manifest.axes)));
  });
  OutputFile report(folder / "report.html");
  report.write(sweep_report(std::move(charts)));
  for (OutputFile* file : {&json, &csv, &report}) file->commit();

  if (summary.counts.contains(Status::failed)) warn("some rows failed; the same command tries their points again");
  return Merged{folder / "results.json", fmt::format("{}\nWrote results.csv, results.json and report.html in {}\n",
                                                     summary_text(summary, manifest), printable(out))};
}

}  // namespace bubblesim::output
