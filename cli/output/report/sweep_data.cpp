#include "cli/output/report/sweep_data.hpp"

#include <fmt/core.h>

#include <set>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "study/result/ranking.hpp"

namespace bubblesim::output {
namespace {

/// Beyond this many rows, their sentences would be most of the file.
constexpr int most_rows_with_sentences = 10'000;

/// The first is the one that is drawn against bandwidth.
std::vector<Named<std::optional<double>>> charted_figures(const sweep::StoredResult& r, sweep::Question question) {
  const auto value = [](const std::optional<Estimate>& estimate) {
    return estimate ? std::optional(estimate->value) : std::nullopt;
  };
  if (question == sweep::Question::infer) {
    return {{"latency", r.latency_seconds},  {"speedup", r.speedup},
            {"idle", r.idle_fraction},       {"bytes", r.bytes},
            {"memory", r.peak_memory_bytes}, {"image_cost", value(r.outlay.cost_per_image)}};
  }
  return {{"throughput", r.samples_per_second},
          {"iteration", r.iteration_seconds},
          {"bubble", r.bubble_fraction},
          {"waiting", r.exposed_seconds},
          {"memory", r.peak_memory_bytes},
          {"mfu", value(r.outlay.mfu)},
          {"days", value(r.outlay.days)},
          {"cost", value(r.outlay.cost)},
          {"million_cost", value(r.outlay.cost_per_million_samples)}};
}

Json rounded_figure(std::optional<double> figure) {
  return figure ? json_number(std::stod(fmt::format("{:.7g}", *figure))) : Json();
}

}  // namespace

std::optional<SweepData::LinkAxis> SweepData::link_axis_of(const std::vector<sweep::Axis>& axes) {
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const bool of_nics = axes[index].name == "nic-rate";
    if (!of_nics && axes[index].name != "link") continue;
    LinkAxis axis{index};
    std::set<std::string> globs;
    for (const std::string& value : axes[index].texts()) {
      std::optional<double>& rate = axis.rates.emplace_back();
      const std::size_t equals = value.rfind('=');
      if (of_nics != (equals == std::string::npos)) continue;
      try {
        rate = parse_rate(of_nics ? value : value.substr(equals + 1), {});
      } catch (const InputError&) {
        continue;  // The sweep's rows already say what is wrong with it.
      }
      axis.glob = *globs.emplace(of_nics ? "nic*" : trim(std::string_view(value).substr(0, equals))).first;
    }
    if (globs.size() == 1 && axis.rates.size() > 1) return axis;
  }
  return std::nullopt;
}

SweepData::SweepData(const sweep::Manifest& sweep) : sweep_(sweep), link_axis_(link_axis_of(sweep.axes)) {}

void SweepData::add(const sweep::StoredResult& result, const sweep::Row& stored) {
  const std::string& sentence = result.status == Status::ok ? result.bottleneck : result.reason;
  const Merit merit = sweep::stored_merit(result, sweep_.objective);
  std::optional<double> own_rate;
  if (link_axis_ && sweep_.axes[link_axis_->index].values[result.coordinates[link_axis_->index]].text == "default")
    own_rate = sweep::stored_link_rate(stored, link_axis_->glob);
  const bool tuned = sweep_.question == sweep::Question::tune;
  Json row = Json::array({result.coordinates, text_index(name_of(statuses, result.status)),
                          text_index(tuned ? result.strategy : result.label), text_index(plan_text(result.shape)),
                          text_index(sweep_.points <= most_rows_with_sentences ? sentence : ""),
                          static_cast<int>(tuned), static_cast<int>(merit.tier), rounded_figure(merit.amount),
                          rounded_figure(own_rate), result.approximate_steps, result.outlay.paid_gpus});
  for (const auto& figure : charted_figures(result, sweep_.question)) row.push_back(rounded_figure(figure.value));
  rows_.push_back(std::move(row));
  tie_margin_ = std::max(tie_margin_, result.tie_margin);
}

Json SweepData::finish(const std::vector<sweep::Axis>& axes) && {
  Json listed = transformed(axes, [](const sweep::Axis& axis) {
    return Json{{"name", axis.name}, {"values", axis.texts()}};
  });
  if (link_axis_)
    listed[link_axis_->index].update(
        {{"glob", link_axis_->glob}, {"rates", transformed(link_axis_->rates, rounded_figure)}});
  return {{"command", name_of(sweep::questions, sweep_.question)},
          {"objective", name_of(objectives, sweep_.objective)},
          {"axes", std::move(listed)},
          {"figures", names_in(charted_figures({}, sweep_.question))},
          {"tie_margin", tie_margin_},
          {"texts", texts_},
          {"rows", std::move(rows_)}};
}

std::size_t SweepData::text_index(const std::string& text) {
  const auto [entry, is_new] = text_indexes_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(text);
  return entry->second;
}

}  // namespace bubblesim::output
