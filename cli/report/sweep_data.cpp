#include "cli/report/sweep_data.hpp"

#include <fmt/core.h>

#include "cli/tune/answer.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

/// Beyond this many rows, their sentences would be most of the file.
constexpr std::size_t most_rows_with_sentences = 10'000;

std::string text_field(const Json& object, const char* key) {
  const auto field = object.find(key);
  return field != object.end() && field->is_string() ? field->get<std::string>() : "";
}

/// Adds the `glob` and the `rates` to an axis whose values change the rate of the same links. A value that is no rate,
/// such as "default", gets null.
void add_link_rates(Json& axis) {
  Json rates = Json::array();
  std::set<std::string> globs;
  for (const std::string value : axis.at("values")) {
    Json& rate = rates.emplace_back(nullptr);
    const std::size_t equals = value.rfind('=');
    if (equals == std::string::npos) continue;
    try {
      rate = parse_rate(value.substr(equals + 1), {});
    } catch (const InputError&) {
      continue;  // The sweep's rows already say what is wrong with it.
    }
    globs.emplace(trim(value.substr(0, equals)));
  }
  if (globs.size() == 1) axis.update({{"glob", *globs.begin()}, {"rates", std::move(rates)}});
}

/// "pp 4 × dp 4, 8 microbatches of 2".
std::string degrees_text(const Json& row) {
  const auto settings = row.find("settings");
  if (settings == row.end() || !settings->is_object()) return "";
  const auto number = [&](const char* key) {
    return settings->contains(key) && settings->at(key).is_number() ? settings->at(key).get<int>() : 0;
  };
  if (number("pp") == 0) return number("gpus") > 0 ? counted(number("gpus"), "GPU") : "";
  std::string text = fmt::format("pp {} × dp {}", number("pp"), number("dp"));
  if (number("tp") > 1) text += fmt::format(" × tp {}", number("tp"));
  text += fmt::format(", {} of {}", counted(number("microbatches"), "microbatch", "microbatches"),
                      number("microbatch_size"));
  if (text_field(*settings, "layout") == "pp-inside") text += ", pp-inside";
  const std::string recompute = text_field(*settings, "recompute");
  if (!recompute.empty() && recompute != "none") text += fmt::format(", {} recomputation", recompute);
  return text;
}

Json rounded_figure(const Json& row, const std::string& key) {
  const auto field = row.find(key);
  if (field == row.end() || !field->is_number()) return nullptr;
  return json_number(std::stod(fmt::format("{:.7g}", field->get<double>())));
}

}  // namespace

SweepData::SweepData(const Json& heading, std::size_t results)
    : name_(text_field(heading, "name")),
      command_(text_field(heading, "command")),
      axes_(heading.at("axes")),
      with_sentences_(results <= most_rows_with_sentences) {
  figures_ = command_ == "infer"
                 ? std::vector<std::string>{"latency_seconds", "speedup", "idle_fraction", "bytes", "peak_memory_bytes"}
                 : std::vector<std::string>{"samples_per_second", "iteration_seconds", "bubble_fraction",
                                            "exposed_communication_seconds", "peak_memory_bytes"};
  for (Json& axis : axes_) {
    auto& position = positions_.emplace_back();
    for (std::size_t i = 0; i < axis.at("values").size(); ++i) position.try_emplace(axis["values"][i], i);
    if (axis.at("name") == "link") add_link_rates(axis);
  }
}

void SweepData::add(const Json& result) {
  Json point = Json::array();
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    point.push_back(positions_[axis].at(result.at("point").at(axes_[axis]["name"].get<std::string>())));
  }
  const std::string status = text_field(result, "status");
  const std::string sentence = with_sentences_ ? text_field(result, status == "ok" ? "bottleneck" : "reason") : "";
  const bool tuned = command_ == "tune" || result.contains("rank");
  const std::string name = text_field(result, tuned || !result.contains("label") ? "strategy" : "label");
  Json row = Json::array({std::move(point), text_index(status), text_index(name), text_index(degrees_text(result)),
                          text_index(sentence), static_cast<int>(tuned)});
  for (const std::string& figure : figures_) row.push_back(rounded_figure(result, figure));
  rows_.push_back(std::move(row));
  if (!result.contains("settings")) return;
  workloads_.insert(text_field(result["settings"], "workload"));
  platforms_.insert(text_field(result["settings"], "platform"));
}

Json SweepData::finish() && {
  // The workload and the platform, as far as all rows share them.
  std::vector<std::string> subject;
  for (std::set<std::string>* names : {&workloads_, &platforms_}) {
    names->erase("");
    if (names->size() == 1) subject.push_back(*names->begin());
  }
  return {{"name", name_},
          {"command", command_},
          {"subject", join(subject, " on ")},
          {"axes", std::move(axes_)},
          {"figures", figures_},
          {"tie_margin", tie_margin},
          {"with_sentences", with_sentences_},
          {"texts", texts_},
          {"rows", std::move(rows_)}};
}

std::size_t SweepData::text_index(const std::string& text) {
  const auto [entry, is_new] = text_indexes_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(text);
  return entry->second;
}

}  // namespace bubblesim
