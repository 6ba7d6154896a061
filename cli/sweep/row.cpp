#include "cli/sweep/row.hpp"

#include <fmt/core.h>

#include <charconv>

#include "cli/inference/answer.hpp"
#include "cli/training/answer.hpp"
#include "cli/training/degrees.hpp"
#include "cli/tune/answer.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

Row row_from(const Study& study, int point, Json fields) {
  Json figures{{"point", Json::object()}};
  const std::vector<int> coordinates = point_coordinates(study, point);
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    figures["point"][study.axes[axis].name] = study.axes[axis].values[coordinates[axis]].text;
  }
  Json tables = Json::object();
  for (const auto& [key, value] : fields.items()) {
    const bool table = value.is_array() && (value.empty() || value.front().is_object());
    (table ? tables : figures)[key] = std::move(value);
  }
  return {point, figures.at("status"), json_text(figures, -1), json_text(tables, -1)};
}

/// The settings of a point that could not be resolved: its degrees and batch as given, and null where they were not.
Json given_degrees(const Options& options) {
  Json settings = Json::object();
  for (const Option& option : degree_options().options) {
    std::string key = option.name;
    std::replace(key.begin(), key.end(), '-', '_');
    const std::optional<double> value = options.get(option.name, parse_number);
    settings[key] = value ? json_number(*value) : Json();
  }
  return settings;
}

Row unanswered_row(const Study& study, int point, std::string_view status, const std::string& reason) {
  const Options options = point_options(study, point);
  const std::string label =
      options.text("strategy")
          .value_or(options.text("strategies").value_or(study.question == Question::tune ? "tune" : "1f1b"));
  Json fields{{"strategy", split(label, ":")[0]},
              {"label", label},
              {"settings", given_degrees(options)},
              {"status", status},
              {"reason", reason}};
  const auto leave_empty = [&](std::initializer_list<const char*> figures) {
    for (const char* figure : figures) fields[figure] = nullptr;
  };
  if (study.question == Question::infer) {
    leave_empty({"latency_seconds", "speedup", "images_per_second", "bytes", "idle_fraction", "approximate_steps"});
  } else {
    leave_empty({"iteration_seconds", "samples_per_second", "bubble_fraction", "pipeline_bytes_per_sample",
                 "collective_bytes"});
  }
  leave_empty(
      {"compute_seconds", "bubble_seconds", "exposed_communication_seconds", "inter_node_bytes", "peak_memory_bytes"});
  for (const char* list : {"links", "devices", "stages"}) fields[list] = Json::array();
  return row_from(study, point, std::move(fields));
}

std::vector<Result> point_results(Question question, Options options, Resources& resources) {
  if (question == Question::infer) return answer_inference(options, resources);
  if (options.text("strategy") == tuned_strategy) {
    options.erase("strategy");
    question = Question::tune;
  }
  const bool own_order = options.has("plan") || options.has("schedule");
  if (question == Question::tune && !own_order) return {best_tuned(options, resources)};
  if (own_order && question == Question::tune)
    throw InputError("a saved plan or a schedule cannot be tuned; leave one of the two out");
  return answer_training(options, resources, own_order ? "" : "1f1b");
}

}  // namespace

Row answer_point(const Study& study, int point, Resources& resources) {
  try {
    std::vector<Result> results = point_results(study.question, point_options(study, point), resources);
    if (results.size() != 1)
      throw InputError("a row has one strategy, plan or schedule; give each its own value of an axis");
    return row_from(study, point, std::move(results.front().fields));
  } catch (const InputError& error) {
    return unanswered_row(study, point, "infeasible", std::string("bad input: ") + error.what());
  } catch (const std::bad_alloc&) {
    return failed_row(study, point, "its worker ran out of memory");
  } catch (const std::exception& error) {
    return failed_row(study, point, error.what());
  }
}

Row failed_row(const Study& study, int point, const std::string& reason) {
  return unanswered_row(study, point, failed_status, reason);
}

std::string result_text(const Row& row) {
  if (row.tables == "{}") return row.figures;
  return row.figures.substr(0, row.figures.size() - 1) + ',' + row.tables.substr(1);
}

std::string encode_row(const Row& row) {
  const std::string body = fmt::format("{}\t{}\t{}\t{}", row.point, row.status, row.figures, row.tables);
  return fingerprint(body) + '\t' + body;
}

std::optional<Row> decode_row(std::string_view line) {
  const std::size_t tab = line.find('\t');
  if (tab == std::string_view::npos || line.substr(0, tab) != fingerprint(line.substr(tab + 1))) return std::nullopt;
  const auto next_field = [&line] {
    line.remove_prefix(line.find('\t') + 1);
    return line.substr(0, line.find('\t'));
  };
  Row row{.point = -1};
  const std::string_view number = next_field();
  std::from_chars(number.data(), number.data() + number.size(), row.point);
  row.status = next_field();
  row.figures = next_field();
  row.tables = next_field();
  if (row.point < 0 || !row.figures.ends_with('}') || !row.tables.starts_with('{')) return std::nullopt;
  return row;
}

}  // namespace bubblesim
