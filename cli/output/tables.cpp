#include "cli/output/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/terminal.hpp"

namespace bubblesim::output {
namespace {

std::string paragraphs(const Sentences& sentences, std::string_view indent) {
  std::string text;
  for (const std::string& sentence : sentences) text += wrapped(sentence, indent);
  return text;
}

Table table_of(const std::vector<RankingColumn>& columns, const std::vector<Standing>& rows) {
  Table table(transformed(columns, [](const RankingColumn& column) {
    return Table::Column{join(transformed(split(column.heading, "\n"), printable), "\n"),
                         column.kind == RankingColumn::Kind::figure ? Table::Align::right : flush_left};
  }));
  for (const Standing& row : rows)
    table.add(transformed(columns, [&](const RankingColumn& column) { return column.text(row); }));
  return table;
}

std::string ranking_table(const Summary& summary) {
  std::vector<RankingColumn> columns = summary.columns;
  std::erase_if(columns, [](const RankingColumn& column) { return column.only_in_report; });
  while (true) {
    const Table table = table_of(columns, summary.rows);
    const auto spare = std::ranges::find(columns, true, &RankingColumn::spare);
    if (table.fits() || spare == columns.end()) return table.text();
    columns.erase(spare);
  }
}

std::string remedies_table(const std::vector<std::vector<std::string>>& remedies) {
  if (remedies.empty()) return "";
  Table table(transformed(remedies.front(), [](const std::string& heading) { return Table::Column{heading}; }));
  table.columns[0].align = table.columns[1].align = table.columns.back().align = flush_left;
  std::for_each(remedies.begin() + 1, remedies.end(), [&](const auto& row) { table.add(row); });
  return table.section();
}

/// Down to the blank line under the tables.
std::string opening_text(const Summary& summary) {
  return fmt::format("{}\n{}\n{}{}\n", paragraphs(summary.answer, "  "), wrapped(summary.title, "  "),
                     ranking_table(summary), remedies_table(summary.remedies));
}

std::string explained_text(const Summary& summary) {
  std::string text = opening_text(summary);
  for (const Standing& row : summary.rows) text += wrapped(row.name + ": " + row.why, "  ");
  return text + paragraphs(summary.remarks, "  ");
}

}  // namespace

std::string comparison_text(const Summary& summary) {
  return explained_text(summary) + assumptions_text(summary.assumptions);
}

std::string run_text(const Summary& summary) {
  if (summary.rows.size() != 1 || !summary.rows.front().simulated) return comparison_text(summary);
  return explained_text(summary) + detail_text(*summary.rows.front().result) + assumptions_text(summary.assumptions);
}

std::string tuning_text(const Summary& summary) {
  if (!summary.rows.front().simulated) return comparison_text(summary);
  std::string text = opening_text(summary) + paragraphs(summary.remarks, "  ") + assumptions_text(summary.assumptions) +
                     "\nTo run each row again:\n";
  for (const Standing& row : summary.rows) text += wrapped_command(row.command);
  return text;
}

std::string sweep_text(Summary summary) {
  constexpr std::size_t most_rows = 10;
  if (summary.rows.size() > most_rows) {
    summary.rows.resize(most_rows);
    summary.title += fmt::format(": the best {} rows", most_rows);
  }
  return opening_text(summary) + paragraphs(summary.remarks, "  ") + assumptions_text(summary.assumptions);
}

std::string assumptions_text(const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : "\nAssumptions:\n";
  for (const std::string& sentence : sentences) text += wrapped("- " + sentence, "  ");
  return text;
}

}  // namespace bubblesim::output
