#include "cli/sweep/merge.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/frame/output.hpp"
#include "cli/report/report.hpp"
#include "cli/sweep/csv.hpp"
#include "cli/sweep/manifest.hpp"
#include "cli/sweep/row_index.hpp"
#include "cli/sweep/summary.hpp"
#include "sim/core/files.hpp"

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

}  // namespace

Outcome<Merged> merge_sweep(const std::string& out) {
  const std::vector<JournalFile> journals = journals_in(out);
  const Manifest manifest = only_manifest(out, journals);
  const RowIndex rows(journals, manifest.points);
  if (const auto missing = rows.missing()) return *missing;

  const std::filesystem::path folder(out);
  const Json heading = Json::parse(manifest.heading);
  CsvFields fields;
  SweepData charts(heading, manifest.points);
  SweepSummary summary;
  OutputFile json(folder / "results.json");
  json.write(manifest.heading.substr(0, manifest.heading.size() - 1) + ",\"results\":[");
  rows.for_each([&](const Row& row) {
    json.write((row.point == 0 ? "\n" : ",\n") + result_text(row));
    // The rest need no row's links, devices or stages, which are most of its text.
    const Json result = Json::parse(row.figures);
    fields.add(result);
    charts.add(result);
    summary.add(result);
  });
  json.write("\n]}\n");

  const SweepCsv table(heading.at("axes"), fields);
  OutputFile csv(folder / "results.csv");
  csv.write(table.heading());
  rows.for_each([&](const Row& row) { csv.write(table.line(Json::parse(row.figures))); });
  OutputFile report(folder / "report.html");
  report.write(sweep_report(std::move(charts)));
  for (OutputFile* file : {&json, &csv, &report}) file->commit();

  if (summary.any_failed()) warn("some rows failed; the same command tries their points again");
  return Merged{folder / "results.json", fmt::format("{}\nWrote results.csv, results.json and report.html in {}\n",
                                                     summary.text(heading), printable(out))};
}

}  // namespace bubblesim
