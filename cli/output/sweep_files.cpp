#include "cli/output/sweep_files.hpp"

#include <filesystem>

#include "cli/output/report/report.hpp"
#include "cli/output/report/sweep_data.hpp"
#include "cli/output/summary/real_points.hpp"
#include "cli/output/summary/sentences.hpp"
#include "cli/output/summary/sweep_ranking.hpp"
#include "cli/output/sweep_csv.hpp"
#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/files.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/journal.hpp"

namespace bubblesim::output {
namespace {

Json ranking_json(const std::vector<Standing>& rows) {
  return transformed(rows, [&](const Standing& row) {
    const Rank rank = row.rank.value_or(Rank{});
    return Json{{"index", row.point},
                {"name", row.name},
                {"rank", row.ok() ? Json(rank.place) : Json()},
                {"tie", rank.tie},
                {"worth_considering",
                 row.outlay.cost || row.outlay.cost_per_image ? Json(is_worth_considering(rows, row)) : Json()}};
  });
}

}  // namespace

Outcome<Merged> merge_sweep(const std::string& out) {
  const sweep::Manifest manifest = sweep::only_manifest(out);
  const sweep::RowIndex rows(sweep::journals_in(out), manifest.points);
  if (const auto missing = rows.missing()) return *missing;

  const std::filesystem::path folder(out);
  const std::string heading = json_text(sweep::heading_json(manifest), -1);
  CsvFields fields;
  RealPoints points(manifest.axes);
  SweepData charts(manifest);
  SweepRanking ranking(manifest);
  OutputFile json(folder / "results.json");
  json.write(heading.substr(0, heading.size() - 1) + ",\"results\":[");
  rows.for_each([&](const sweep::Row& row) {
    json.write((row.point == 0 ? "\n" : ",\n") + sweep::result_text(row));
    sweep::StoredResult result = sweep::stored_result(row, manifest.axes);
    fields.add(result);
    ranking.count(result);
    if (!points.place(result)) return;
    ranking.add(result, sweep::point_texts(points.axes(), result.coordinates));
    charts.add(result, row);
  });
  const Summary summary = sweep_summary(ranking);
  json.write("\n],\"ranking\":" + json_text(ranking_json(summary.rows), -1) + "}\n");

  const std::vector<std::string> columns = fields.names();
  OutputFile csv(folder / "results.csv");
  csv.write(csv_heading(manifest.axes, columns));
  rows.for_each([&](const sweep::Row& row) {
    csv.write(csv_line(manifest.axes, columns, sweep::stored_result(row, manifest.axes)));
  });
  OutputFile report(folder / "report.html");
  report.write(sweep_report(summary, std::move(charts).finish(points.axes())));
  for (OutputFile* file : {&json, &csv, &report}) file->commit();

  if (ranking.counts().contains(Status::failed)) warn("some rows failed; the same command tries their points again");
  const Standing& best = summary.rows.front();
  return Merged{folder / "results.json",
                sweep_text(summary) + '\n' + wrapped("Wrote results.csv, results.json and report.html in " + out),
                best.ok() ? std::optional(best.point) : std::nullopt, best.name};
}

}  // namespace bubblesim::output
