#include "cli/output/report/sweep_data.hpp"

#include <fmt/core.h>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

/// Beyond this many rows, their sentences would be most of the file.
constexpr int most_rows_with_sentences = 10'000;

/// Adds the `glob` and the `rates` to an axis whose values change the rate of the same links. A value that is no rate,
/// such as "default", gets null. `usual_glob` is for values that are a bare rate.
void add_link_rates(const sweep::Axis& axis, const std::string& usual_glob, Json& data) {
  Json rates = Json::array();
  std::set<std::string> globs;
  for (const std::string& value : axis.texts()) {
    Json& rate = rates.emplace_back(nullptr);
    const std::size_t equals = value.rfind('=');
    const bool bare = equals == std::string::npos;
    if (bare == usual_glob.empty()) continue;
    try {
      rate = parse_rate(bare ? value : value.substr(equals + 1), {});
    } catch (const InputError&) {
      continue;  // The sweep's rows already say what is wrong with it.
    }
    globs.emplace(bare ? usual_glob : std::string(trim(value.substr(0, equals))));
  }
  if (globs.size() == 1) data.update({{"glob", *globs.begin()}, {"rates", std::move(rates)}});
}

/// "pp 4 × dp 4, 8 microbatches of 2".
std::string degrees_text(const sweep::StoredResult& row) {
  if (row.pp == 0) return row.gpus > 0 ? counted(row.gpus, "GPU") : "";
  std::string text = fmt::format("pp {} × dp {}", row.pp, row.dp);
  if (row.cp > 1) text += fmt::format(" × cp {}", row.cp);
  if (row.tp > 1) text += fmt::format(" × tp {}", row.tp);
  if (row.ring > 1) text += fmt::format(", ring {}", row.ring);
  text += fmt::format(", {} of {}", counted(row.microbatches, "microbatch", "microbatches"), row.microbatch_size);
  if (row.layout == "pp-inside") text += ", pp-inside";
  if (!row.recompute.empty() && row.recompute != "none") text += fmt::format(", {} recomputation", row.recompute);
  return text;
}

Json rounded_figure(std::optional<double> figure) {
  return figure ? json_number(std::stod(fmt::format("{:.7g}", *figure))) : Json();
}

}  // namespace

SweepData::SweepData(const sweep::Manifest& sweep)
    : sweep_(sweep), with_sentences_(sweep.points <= most_rows_with_sentences) {
  using R = sweep::StoredResult;
  figures_ = sweep.question == sweep::Question::infer
                 ? std::vector{&R::latency_seconds, &R::speedup, &R::idle_fraction, &R::bytes, &R::peak_memory_bytes}
                 : std::vector{&R::samples_per_second, &R::iteration_seconds, &R::bubble_fraction, &R::exposed_seconds,
                               &R::peak_memory_bytes};
}

void SweepData::add(const sweep::StoredResult& result) {
  const std::string& sentence = result.status == Status::ok ? result.bottleneck : result.reason;
  const bool tuned = sweep_.question == sweep::Question::tune;
  Json row = Json::array({result.coordinates, text_index(name_of(statuses, result.status)),
                          text_index(tuned ? result.strategy : result.label), text_index(degrees_text(result)),
                          text_index(with_sentences_ ? sentence : ""), static_cast<int>(tuned),
                          text_index(result.range_text()), static_cast<int>(result.tight)});
  for (const sweep::StoredFigure figure : figures_) row.push_back(rounded_figure(result.*figure));
  rows_.push_back(std::move(row));
  tie_margin_ = std::max(tie_margin_, result.tie_margin);
  assumptions_.add(result.assumptions);
  workloads_.insert(result.workload);
  platforms_.insert(result.platform);
}

Json SweepData::finish() && {
  Json axes = Json::array();
  for (const sweep::Axis& axis : sweep_.axes) {
    axes.push_back({{"name", axis.name}, {"values", axis.texts()}});
    if (axis.name == "link") add_link_rates(axis, "", axes.back());
    if (axis.name == "nic-rate") add_link_rates(axis, "nic*", axes.back());
  }
  // The workload and the platform, as far as all rows share them.
  std::vector<std::string> subject;
  for (std::set<std::string>* names : {&workloads_, &platforms_}) {
    names->erase("");
    if (names->size() == 1) subject.push_back(*names->begin());
  }
  return {{"name", sweep_.name},
          {"command", name_of(sweep::questions, sweep_.question)},
          {"subject", join(subject, " on ")},
          {"axes", std::move(axes)},
          {"figures",
           transformed(figures_, [](sweep::StoredFigure figure) { return name_of(sweep::stored_figures, figure); })},
          {"assumptions", assumptions_.sentences()},
          {"tie_margin", tie_margin_},
          {"with_sentences", with_sentences_},
          {"texts", texts_},
          {"rows", std::move(rows_)}};
}

std::size_t SweepData::text_index(const std::string& text) {
  const auto [entry, is_new] = text_indexes_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(text);
  return entry->second;
}

}  // namespace bubblesim::output
