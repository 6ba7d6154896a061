#include "cli/report/report.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "cli/report/chart_data.hpp"
#include "cli/report/page.hpp"

namespace bubblesim {
namespace {

constexpr std::size_t most_charted = 16;

/// Those that fit, then those that do not, each fastest first, then the rest. Results that have a rank keep their
/// order.
std::vector<const Result*> best_first(const std::vector<Result>& results) {
  std::vector<const Result*> ranked;
  ranked.reserve(results.size());
  for (const Result& result : results) ranked.push_back(&result);
  if (!results.empty() && results.front().fields.contains("rank")) return ranked;
  const auto key = [](const Result* result) {
    const Json& fields = result->fields;
    if (const Json rate = fields.value("samples_per_second", Json()); rate.is_number()) {
      return std::pair(result->ok() ? 0 : 1, -rate.get<double>());
    }
    const Json latency = fields.value("latency_seconds", Json());
    return latency.is_number() ? std::pair(result->ok() ? 0 : 1, latency.get<double>()) : std::pair(2, 0.0);
  };
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Result* a, const Result* b) { return key(a) < key(b); });
  return ranked;
}

/// Without the lists that grow with the cluster or the model.
Json table_fields(const Json& fields) {
  Json row = Json::object();
  for (const auto& [key, value] : fields.items()) {
    if (key != "links" && key != "devices" && key != "stages" && key != "recomputation") row[key] = value;
  }
  return row;
}

}  // namespace

std::string results_report(const std::vector<Result>& results) {
  const auto detailed =
      std::count_if(results.begin(), results.end(), [](const Result& result) { return result.detail != nullptr; });
  const std::size_t to_chart = std::min<std::size_t>(detailed, most_charted);
  std::size_t charted = 0;
  std::map<std::tuple<const Workload*, const Engine*, int>, std::size_t> model_index;
  Json models = Json::array();
  Json rows = Json::array();
  for (const Result* result : best_first(results)) {
    Json row = table_fields(result->fields);
    const Detail* detail = result->detail.get();
    if (detail != nullptr) row["subject"] = subject_text(*detail);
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
                  {"models", std::move(models)},
                  {"results", std::move(rows)}};
  return report_page(data, {"ranking.js", "timeline.js", "model.js", "memory.js", "links.js", "results.js"});
}

std::string sweep_report(SweepData data) {
  return report_page(std::move(data).finish(), {"slices.js", "heat_map.js", "bandwidth.js", "sweep.js"});
}

}  // namespace bubblesim
