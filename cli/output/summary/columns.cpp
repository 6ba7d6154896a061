#include "cli/output/summary/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

using Kind = RankingColumn::Kind;
using OutlayFigure = std::optional<Estimate> Outlay::*;

bool any_has(const std::vector<Standing>& rows, OutlayFigure figure) {
  return std::ranges::any_of(rows, [&](const Standing& row) { return (row.outlay.*figure).has_value(); });
}

RankingColumn amount_column(const char* heading, OutlayFigure figure) {
  return {heading, [figure](const Standing& row) {
            return row.ok() && row.outlay.*figure ? format_amount((row.outlay.*figure)->value) : "";
          }};
}

RankingColumn amount_range_column(const char* heading, OutlayFigure figure) {
  return {heading, [figure](const Standing& row) {
            return row.ok() && row.outlay.*figure ? range_text(*(row.outlay.*figure)) : "";
          }};
}

RankingColumn seconds_column(const char* heading) {
  return {heading, [](const Standing& row) { return format_seconds(row.seconds.value); }};
}

RankingColumn seconds_range_column(const char* heading) {
  return {heading, [](const Standing& row) {
            return row.seconds.high > 0 ? format_seconds_range(row.seconds.low, row.seconds.high) : "";
          }};
}

Columns inference_figure_columns(const std::vector<Standing>& rows) {
  Columns columns{seconds_column("latency"), seconds_range_column("likely\nrange")};
  if (any_has(rows, &Outlay::cost_per_image))
    columns.push_back(amount_column("cost of\nan image", &Outlay::cost_per_image));
  if (any_has(rows, &Outlay::days)) columns.push_back(for_report({amount_column("days", &Outlay::days)}).front());
  if (any_has(rows, &Outlay::cost)) columns.push_back(for_report({amount_column("cost", &Outlay::cost)}).front());
  return columns;
}

}  // namespace

RankingColumn rank_column() {
  const auto cell = [](const Standing& row) -> std::string {
    if (!row.rank) return "paper";
    return row.ok() ? std::to_string(row.rank->place) + (row.rank->tie ? "=" : "") : "-";
  };
  return {"#", cell, Kind::label};
}

RankingColumn strategy_column() { return {"strategy", &Standing::name, Kind::name}; }

RankingColumn degrees_column() {
  return {"pp×dp", [](const Standing& row) { return degrees_text(row.shape); }, Kind::text};
}

RankingColumn microbatches_column() {
  return {
      .heading = "micro-\nbatches",
      .cell =
          [](const Standing& row) { return fmt::format("{}×{}", row.shape.microbatches, row.shape.microbatch_size); },
      .spare = true};
}

RankingColumn approximation_column() {
  const auto cell = [](const Standing& row) -> std::string {
    if (row.approximate_steps == 0) return "none";
    return row.approximate_spans.empty() ? counted(row.approximate_steps, "step") : spans_text(row.approximate_spans);
  };
  return {"approx.\nsteps", cell, Kind::text};
}

Columns figure_columns(const std::vector<Standing>& rows) {
  if (rows.front().is_inference) return inference_figure_columns(rows);
  const RankingColumn rate{"samples\n/s",
                           [](const Standing& row) { return samples_per_second_text(row.samples_per_second); }};
  const RankingColumn mfu{
      .heading = "MFU",
      .cell =
          [](const Standing& row) { return row.outlay.mfu ? fmt::format("{:.0f}%", 100 * row.outlay.mfu->value) : ""; },
      .spare = true};
  const Columns use = any_has(rows, &Outlay::mfu) ? Columns{mfu} : Columns{};
  const RankingColumn days = amount_column("days", &Outlay::days);
  if (any_has(rows, &Outlay::cost)) {
    return joined({for_report({rate}),
                   {days},
                   for_report({amount_range_column("likely\ndays", &Outlay::days)}),
                   {amount_column("cost", &Outlay::cost), amount_range_column("likely\ncost", &Outlay::cost)},
                   use});
  }
  if (any_has(rows, &Outlay::days))
    return joined({{rate, days, amount_range_column("likely\ndays", &Outlay::days)}, use});
  if (const OutlayFigure cost = &Outlay::cost_per_million_samples; any_has(rows, cost))
    return joined({{rate, amount_column("cost of a\nmillion", cost), amount_range_column("likely\ncost", cost)}, use});
  return joined({{rate},
                 for_report({seconds_column("iteration")}),
                 {seconds_range_column("likely\niteration")},
                 for_report(use)});
}

Columns closing_columns() {
  const auto software = [](const Standing& row) {
    return !row.runs_in ? "" : row.runs_in->empty() ? "-" : row.runs_in->front();
  };
  return {{.heading = "peak\nmemory",
           .cell = [](const Standing& row) { return format_memory(row.peak_memory_bytes); },
           .spare = true},
          {"fits", fit_text, Kind::label},
          {"runs in", software, Kind::text}};
}

bool has_outlay(const std::vector<Standing>& rows) {
  return any_has(rows, &Outlay::days) || any_has(rows, &Outlay::cost_per_million_samples);
}

Columns for_report(Columns columns, bool only) {
  for (RankingColumn& column : columns) column.only_in_report = only;
  return columns;
}

Columns joined(std::initializer_list<Columns> parts) {
  Columns all;
  for (const Columns& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::string fit_text(const Standing& row) {
  if (!row.simulated) return name_of(statuses, row.status);
  if (!row.ok()) return row.tight ? "no, tight" : "no";
  if (row.outlay.meets_deadline == false) return row.tight ? "late, tight" : "late";
  return row.tight ? "tight" : "yes";
}

std::string samples_per_second_text(double rate) { return fmt::format("{:.{}f}", rate, rate < 1 ? 4 : 2); }

std::string price_text(double price) {
  const std::string in_cents = fmt::format("{:.2f}", price);
  return std::stod(in_cents) == price ? in_cents : fmt::format("{:.4g}", price);
}

std::pair<Estimate, const char*> run_length(const Estimate& days) {
  return days.value < 1 ? std::pair(days.times(24), " hours") : std::pair(days, " days");
}

std::string range_text(const Estimate& estimate) {
  return format_amount(estimate.low) + "–" + format_amount(estimate.high);
}

}  // namespace bubblesim::output
