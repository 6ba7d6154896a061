#include "cli/output/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <tuple>

#include "cli/output/report/chart_data.hpp"
#include "cli/output/report/summary_html.hpp"
#include "cli/output/summary/sentences.hpp"
#include "sim/core/embedded.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {

// Defined by cmake/report.cmake.
std::span<const EmbeddedFile> report_files();
std::span<const EmbeddedFile> chart_library_files();

namespace {

constexpr std::size_t most_charted = 16;

std::string_view web_file(std::string_view name) {
  const std::string path = "cli/output/report/web/" + std::string(name);
  for (const EmbeddedFile& file : report_files()) {
    if (file.path == path) return file.text;
  }
  broken_invariant("a file of the report was not embedded");
}

/// JSON that cannot end the script element that holds it. Only its strings can contain these characters.
std::string inert_json(const Json& data) {
  std::string text = json_text(data, -1);
  boost::replace_all(text, "<", "\\u003c");
  boost::replace_all(text, ">", "\\u003e");
  return text;
}

/// What the chart of cost against time draws; null unless two rows have a cost.
Json cost_chart_data(const Summary& summary) {
  const auto figures = [](const Estimate& estimate) { return Json{estimate.value, estimate.low, estimate.high}; };
  Json points = Json::array();
  for (const Standing& row : summary.rows) {
    const std::optional<Bargain> bargain = bargain_of(row);
    if (!bargain) continue;
    const bool late = row.outlay.meets_deadline == false;
    points.push_back({{"name", row.name},
                      {"plan", plan_text(row.shape)},
                      {"time", figures(bargain->time)},
                      {"cost", figures(bargain->cost)},
                      {"verdict", late                                      ? "late"
                                  : is_worth_considering(summary.rows, row) ? "worth"
                                                                            : "beaten"}});
  }
  if (points.size() < 2) return nullptr;
  Json chart{{"of_images", summary.rows.front().is_inference}, {"points", std::move(points)}};
  for (const auto& [option, value] : summary.inputs) {
    if (option == "deadline") chart["deadline_seconds"] = parse_seconds(value, {});
  }
  return chart;
}

/// The page, with D3, `data` and the named `scripts` of web/, which draw the data.
std::string report_page(const Summary& summary, Json data, std::initializer_list<std::string_view> scripts) {
  data["costs"] = cost_chart_data(summary);
  std::string code;
  for (const std::string_view script : {"format.js", "parts.js", "figure.js", "costs.js"}) code += web_file(script);
  for (const std::string_view script : scripts) code += web_file(script);
  return fmt::format(fmt::runtime(web_file("page.html")), fmt::arg("title", html_text(summary.title)),
                     fmt::arg("chart_style", web_file("chart.css")), fmt::arg("style", web_file("style.css")),
                     fmt::arg("card_style", web_file("cards.css")), fmt::arg("ranking_width", ranking_width(summary)),
                     fmt::arg("header", header_html(summary)), fmt::arg("ranking", ranking_html(summary)),
                     fmt::arg("grounds", grounds_html(summary)), fmt::arg("data", inert_json(data)),
                     fmt::arg("library", chart_library_files().front().text), fmt::arg("code", code));
}

}  // namespace

std::string results_report(const Summary& summary) {
  const auto simulated = static_cast<std::size_t>(std::ranges::count(summary.rows, true, &Standing::simulated));
  const std::size_t to_chart = std::min(simulated, most_charted);
  std::map<std::tuple<const Workload*, const Engine*, int>, std::size_t> model_index;
  Json models = Json::array();
  Json charted = Json::array();
  for (const Standing& row : summary.rows) {
    if (!row.simulated || charted.size() == to_chart) continue;
    const Detail& detail = *row.result->detail;
    const int samples = detail.plan ? detail.plan->microbatch_size : 1;
    const auto [model, is_new] = model_index.try_emplace({detail.workload, detail.engine, samples}, models.size());
    if (is_new) models.push_back(model_data(detail, samples));
    Json& charts = charted.emplace_back(chart_data(detail, to_chart));
    charts.update({{"name", row.name},
                   {"plan", plan_text(row.shape)},
                   {"approximate", row.approximate_spans},
                   {"model", model->second}});
  }
  Json data{
      {"inference", summary.rows.front().is_inference}, {"simulated", simulated},      {"roles", names_in(roles)},
      {"memory_uses", names_in(memory_uses)},           {"models", std::move(models)}, {"results", std::move(charted)}};
  return report_page(summary, std::move(data),
                     {"lanes.js", "timeline.js", "model.js", "memory.js", "links.js", "results.js"});
}

std::string sweep_report(const Summary& summary, Json charts) {
  charts["kind"] = summary.kind;
  return report_page(summary, std::move(charts), {"slices.js", "heat_map.js", "bandwidth.js", "sweep.js"});
}

}  // namespace bubblesim::output
