#include "study/sweep/row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "sim/core/units.hpp"
#include "study/answer/answer.hpp"
#include "study/request/groups.hpp"
#include "study/result/fields.hpp"

namespace bubblesim::sweep {
namespace {

Row row_from(const Study& study, int point, Status status, Json fields) {
  Json figures{{"point", Json::object()}};
  const std::vector<std::string> texts = point_texts(study.axes, point_coordinates(study.axes, point));
  for (std::size_t axis = 0; axis < texts.size(); ++axis) figures["point"][study.axes[axis].name] = texts[axis];
  Json tables = Json::object();
  for (const auto& [key, value] : fields.items()) {
    const bool table = value.is_array() && (value.empty() || value.front().is_object());
    (table ? tables : figures)[key] = std::move(value);
  }
  return {point, status, json_text(figures, -1), json_text(tables, -1)};
}

/// The settings of a point that could not be resolved: its degrees and batch as given, and null where they were not.
Json given_degrees(const Options& options) {
  Json settings = Json::object();
  for (const Option& option : degree_options().options) {
    const std::optional<double> value = options.get(option.name, parse_number);
    settings[settings_key(option.name)] = value ? json_number(*value) : Json();
  }
  return settings;
}

Row unanswered_row(const Study& study, int point, Status status, const std::string& reason) {
  const Options options = point_options(study, point);
  const std::string label =
      options.text("strategy")
          .value_or(options.text("strategies").value_or(study.question == Question::tune ? "tune" : "1f1b"));
  Json fields = result_json({.request = {.variant = {split(label, ":")[0], label}},
                             .is_inference = study.question == Question::infer,
                             .status = status,
                             .reason = reason});
  fields["settings"] = given_degrees(options);
  return row_from(study, point, status, std::move(fields));
}

std::vector<Result> point_results(Question question, Options options, Resources& resources) {
  const bool tuned = options.text("strategy") == tuned_strategy && question != Question::infer;
  if (tuned) options.erase("strategy");
  const Request request = read_request(options, question_options(question));
  if (question == Question::infer) return answer::answer_inference(request, resources);
  if (question == Question::run && !tuned) return answer::answer_run(request, resources);
  if (request.plan || request.schedule)
    throw InputError("a saved plan or a schedule cannot be tuned; leave one of the two out");
  return {answer::best_tuned(request, resources)};
}

}  // namespace

Result point_result(const Study& study, int point, Resources& resources) {
  std::vector<Result> results = point_results(study.question, point_options(study, point), resources);
  if (results.size() != 1)
    throw InputError("a row has one strategy, plan or schedule; give each its own value of an axis");
  return std::move(results.front());
}

Row answer_point(const Study& study, int point, Resources& resources) {
  try {
    const Result result = point_result(study, point, resources);
    return row_from(study, point, result.status, result_json(result));
  } catch (const InputError& error) {
    return unanswered_row(study, point, Status::infeasible, std::string("bad input: ") + error.what());
  } catch (const std::bad_alloc&) {
    return failed_row(study, point, "its worker ran out of memory");
  } catch (const std::exception& error) {
    return failed_row(study, point, error.what());
  }
}

Row failed_row(const Study& study, int point, const std::string& reason) {
  return unanswered_row(study, point, Status::failed, reason);
}

std::string result_text(const Row& row) {
  if (row.tables == "{}") return row.figures;
  return row.figures.substr(0, row.figures.size() - 1) + ',' + row.tables.substr(1);
}

std::string encode_row(const Row& row) {
  const std::string body =
      fmt::format("{}\t{}\t{}\t{}", row.point, name_of(statuses, row.status), row.figures, row.tables);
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
  const auto status = std::ranges::find(statuses, next_field(), &Named<Status>::name);
  if (status == statuses.end()) return std::nullopt;
  row.status = status->value;
  row.figures = next_field();
  row.tables = next_field();
  if (row.point < 0 || !row.figures.ends_with('}') || !row.tables.starts_with('{')) return std::nullopt;
  return row;
}

}  // namespace bubblesim::sweep
