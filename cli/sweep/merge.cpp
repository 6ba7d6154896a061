#include "cli/sweep/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/frame/output.hpp"
#include "cli/report/report.hpp"
#include "cli/sweep/csv.hpp"
#include "cli/sweep/journal.hpp"
#include "cli/sweep/manifest.hpp"
#include "sim/core/files.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

Manifest only_manifest(const std::string& out, const std::vector<JournalFile>& journals) {
  if (journals.empty())
    throw InputError({out}, "no sweep has left rows here; give the folder that the shards had as --out");
  const std::optional<Manifest> manifest = read_manifest(out, journals.front().id);
  if (!manifest)
    throw InputError({manifest_path(out, journals.front().id)},
                     "it is missing or damaged; run the sweep again, which keeps the rows");
  if (journals.back().id == manifest->id) return *manifest;
  const std::optional<Manifest> other = read_manifest(out, journals.back().id);
  throw InputError({out}, fmt::format("its shards differ in {}; run the sweep again with --restart",
                                      other ? manifest_changes(*other, *manifest) : "their study"));
}

/// By point. A point without a row has an empty status.
std::vector<Row> collect_rows(const std::vector<JournalFile>& journals, int points) {
  std::vector<Row> rows(points);
  for (const JournalFile& journal : journals) {
    read_journal(journal, [&](Row row) {
      if (row.point < points && (rows[row.point].status.empty() || rows[row.point].status == failed_status))
        rows[row.point] = std::move(row);
    });
  }
  return rows;
}

std::optional<Infeasible> missing_rows(const std::vector<Row>& rows, const std::vector<JournalFile>& journals) {
  constexpr std::size_t most_named = 20;
  int count = 1;
  for (const JournalFile& journal : journals) count = std::max(count, journal.shard.count);
  std::set<int> shards;
  int missing = 0;
  for (int point = 0; point < std::ssize(rows); ++point) {
    if (!rows[point].status.empty()) continue;
    ++missing;
    shards.insert(shard_of(point, count));
  }
  if (missing == 0) return std::nullopt;
  const std::string lack = fmt::format("{} of {} points have no row yet", missing, rows.size());
  if (count == 1) return Infeasible{lack + "; run the sweep again to finish it"};
  std::vector<std::string> names;
  for (int shard : shards) {
    if (names.size() < most_named) names.push_back(fmt::format("{}/{}", shard, count));
  }
  if (shards.size() > most_named) names.push_back(fmt::format("and {} more", shards.size() - most_named));
  return Infeasible{fmt::format("{}; missing or unfinished: {} {}; run {}, then merge again", lack,
                                shards.size() > 1 ? "shards" : "shard", join(names, ", "),
                                shards.size() > 1 ? "them" : "it")};
}

/// A result a line. Empties the rows as it goes.
std::string results_json(const std::string& heading, std::vector<Row>& rows) {
  std::string text = heading.substr(0, heading.size() - 1) + ",\"results\":[";
  for (Row& slot : rows) {
    const Row row = std::move(slot);
    text.append(row.point == 0 ? "\n" : ",\n").append(row.figures, 0, row.figures.size() - 1);
    text.append(row.tables == "{}" ? "" : ",").append(row.tables, 1);
  }
  return text + "\n]}\n";
}

/// Higher is better.
double row_merit(const Json& result) {
  return result.contains("latency_seconds") ? -result["latency_seconds"].get<double>()
                                            : result.at("samples_per_second").get<double>();
}

std::string fastest_rows_text(const Json& sweep) {
  constexpr std::size_t most_shown = 10;
  std::vector<const Json*> fitting;
  for (const Json& result : sweep.at("results")) {
    if (result.at("status") == "ok") fitting.push_back(&result);
  }
  if (fitting.empty()) return "";
  std::ranges::stable_sort(fitting, std::greater(), [](const Json* result) { return row_merit(*result); });
  const std::string title = fitting.size() > most_shown ? fmt::format("The {} fastest that fit:\n", most_shown) : "";
  fitting.resize(std::min(fitting.size(), most_shown));

  const bool inferring = sweep.at("command") == name_of(questions, Question::infer);
  const bool tuned = std::ranges::any_of(fitting, [](const Json* result) { return result->contains("search"); });
  std::vector<Table::Column> columns;
  for (const Json& axis : sweep.at("axes"))
    columns.push_back({printable(axis.at("name").get<std::string>()), Table::Align::left});
  columns.insert(columns.end(),
                 {{inferring ? "latency" : "samples/s"}, {"peak memory"}, {tuned ? "plan" : "", Table::Align::left}});
  Table table(columns);
  for (const Json* result : fitting) {
    std::vector<std::string> cells(result->at("point").begin(), result->at("point").end());
    cells.push_back(inferring ? format_seconds(-row_merit(*result)) : fmt::format("{:.4g}", row_merit(*result)));
    cells.push_back(format_memory(result->at("peak_memory_bytes")));
    if (result->contains("search")) cells.push_back(result->at("label"));
    table.add(std::move(cells));
  }
  return title + table.text() + '\n';
}

/// How many rows have each status, and the first reason for each.
std::string statuses_text(const Json& results) {
  std::string text;
  for (const std::string status : {"ok", "out_of_memory", "infeasible", failed_status.data()}) {
    const auto has_status = [&](const Json& result) {
      return result.at("status").get_ref<const std::string&>() == status;
    };
    const auto first = std::find_if(results.begin(), results.end(), has_status);
    if (first == results.end()) continue;
    text += fmt::format("{} {}", std::count_if(first, results.end(), has_status), status);
    text += status == "ok" ? "\n"
                           : fmt::format(" (row {}: {})\n", first - results.begin() + 1,
                                         printable(first->at("reason").get<std::string>()));
    if (status == failed_status) warn("some rows failed; the same command tries their points again");
  }
  return text;
}

}  // namespace

Outcome<Merged> merge_sweep(const std::string& out) {
  const std::vector<JournalFile> journals = journals_in(out);
  const Manifest manifest = only_manifest(out, journals);
  std::vector<Row> rows = collect_rows(journals, manifest.points);
  if (const auto missing = missing_rows(rows, journals)) return *missing;

  // The table and the report need no row's links, devices or stages, which are most of its text.
  Json sweep = Json::parse(manifest.heading);
  Json& results = sweep["results"];
  for (const Row& row : rows) results.push_back(Json::parse(row.figures));

  const std::filesystem::path folder(out);
  Merged merged{results_json(manifest.heading, rows)};
  write_file(folder / "results.json", merged.results_json);
  write_file(folder / "results.csv", sweep_csv(sweep));
  write_file(folder / "report.html", sweep_report(sweep));
  merged.summary = fmt::format("{}: {}\n\n{}{}\nWrote results.csv, results.json and report.html in {}\n",
                               printable(sweep.at("name").get<std::string>()), counted(manifest.points, "point"),
                               fastest_rows_text(sweep), statuses_text(results), printable(out));
  return merged;
}

}  // namespace bubblesim
