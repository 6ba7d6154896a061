#include "cli/output/report/report.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <span>
#include <tuple>

#include "cli/output/report/chart_data.hpp"
#include "sim/core/embedded.hpp"
#include "study/request/cluster.hpp"
#include "study/result/assumptions.hpp"
#include "study/result/collectives.hpp"
#include "study/result/fields.hpp"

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

/// One HTML file with its style, D3, `data` and the named `scripts` of web/, which draw the data. No text in `data` can
/// become markup.
std::string report_page(const Json& data, std::initializer_list<std::string_view> scripts) {
  std::string code(web_file("format.js"));
  code += web_file("parts.js");
  for (const std::string_view script : scripts) code += web_file(script);

  std::string page(web_file("page.html"));
  boost::replace_first(page, "/*STYLE*/", web_file("style.css"));
  boost::replace_first(page, "/*LIBRARY*/", chart_library_files().front().text);
  boost::replace_first(page, "/*CODE*/", code);
  // Last, so that a name in the data is never taken for a slot.
  boost::replace_first(page, "/*DATA*/", inert_json(data));
  return page;
}

}  // namespace

std::string results_report(const std::vector<Result>& results) {
  const auto detailed = std::ranges::count_if(results, [](const Result& result) { return result.detail != nullptr; });
  const std::size_t to_chart = std::min<std::size_t>(detailed, most_charted);
  std::size_t charted = 0;
  std::map<std::tuple<const Workload*, const Engine*, int>, std::size_t> model_index;
  Json models = Json::array();
  Json rows = Json::array();
  std::vector<const Result*> order = fastest_first(results);
  if (results.front().rank) std::ranges::sort(order);  // A search has its own order.
  for (const Result* result : order) {
    Json row = brief_result_json(*result);
    const Detail* detail = result->detail.get();
    if (detail != nullptr) row["subject"] = subject_text(*detail);
    if (detail != nullptr) row["collectives_sentence"] = collectives_sentence(*detail);
    if (result->request.has("gpu")) row["cluster"] = cluster_name(result->request);
    if (detail != nullptr && charted++ < to_chart) {
      const int samples = detail->plan ? detail->plan->microbatch_size : 1;
      const auto [model, is_new] = model_index.try_emplace({detail->workload, detail->engine, samples}, models.size());
      if (is_new) models.push_back(model_data(*detail, samples));
      row["charts"] = chart_data(*detail, to_chart);
      row["charts"]["model"] = model->second;
    }
    rows.push_back(std::move(row));
  }
  const Json data{{"roles", names_in(roles)},
                  {"memory_uses", names_in(memory_uses)},
                  {"assumptions", distinct_assumptions(results)},
                  {"models", std::move(models)},
                  {"results", std::move(rows)}};
  return report_page(data, {"ranking.js", "timeline.js", "model.js", "memory.js", "links.js", "results.js"});
}

std::string sweep_report(SweepData data) {
  return report_page(std::move(data).finish(), {"slices.js", "heat_map.js", "bandwidth.js", "sweep.js"});
}

}  // namespace bubblesim::output
