#include <fmt/core.h>

#include <algorithm>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "cli/output/summary/sweep_ranking.hpp"
#include "sim/core/units.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::output {
namespace {

bool compares_offers(const sweep::Study& study) { return !study.axes.empty() && study.axes.front().name == "offer"; }

std::string point_name(const sweep::Study& study, const Standing& row) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < row.values.size(); ++axis) {
    const std::string& name = study.axes[axis].name;
    const bool is_option = find_option(sweep::question_options(study.question), name) != nullptr;
    parts.push_back(is_option && !names_strategies(name) ? name + ' ' + row.values[axis] : row.values[axis]);
  }
  return parts.empty() ? row.strategy : join(parts, ", ");
}

Columns sweep_columns(const sweep::Study& study, const std::vector<Standing>& rows) {
  Columns columns{rank_column()};
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis)
    columns.push_back({study.axes[axis].name, [axis](const Standing& row) { return row.values[axis]; },
                       axis == 0 ? RankingColumn::Kind::name : RankingColumn::Kind::label});
  const bool names_strategy =
      std::ranges::all_of(rows, [](const Standing& row) { return std::ranges::count(row.values, row.strategy) > 0; });
  const RankingColumn gpus{
      "GPUs", [](const Standing& row) { return row.outlay.gpus > 0 ? std::to_string(row.outlay.gpus) : ""; }};
  const bool searched = study.question == sweep::Question::tune;
  const Columns plan =
      names_strategy ? Columns{} : for_report({{"plan", &Standing::strategy, RankingColumn::Kind::text}}, !searched);
  Columns closing = closing_columns();
  closing.front().only_in_report = compares_offers(study);
  closing.back().spare = true;
  return joined({columns, for_report({gpus}, !has_outlay(rows)), plan, figure_columns(rows),
                 rows.front().is_inference ? Columns{approximation_column()} : Columns{}, closing});
}

/// Which rows are worth considering, and why the others are not.
Sentences bargain_sentences(const std::vector<Standing>& rows) {
  constexpr std::size_t most_named = 6;
  const Standing& best = rows.front();
  const std::optional<Bargain> cheapest = bargain_of(best);
  Sentences worth, beaten;
  for (auto row = rows.begin() + 1; cheapest && row != rows.end(); ++row) {
    const std::optional<Bargain> own = bargain_of(*row);
    if (!own || row->outlay.meets_deadline == false) continue;
    if (const Standing* better = better_bargain(rows, *row)) {
      beaten.push_back(fmt::format("{} is no faster and no cheaper than {}.", row->name, better->name));
    } else {
      worth.push_back(fmt::format("{} is worth considering too: it is {:.2f}× as fast, and costs {:.0f}% more.",
                                  row->name, cheapest->time.value / own->time.value,
                                  100 * (own->cost.value / cheapest->cost.value - 1)));
    }
  }
  say(worth, beaten);
  worth.resize(std::min(worth.size(), most_named));
  return worth;
}

/// A tie allows only for the error of two plans on one cluster.
std::string overlap_sentence(const std::vector<Standing>& rows) {
  const std::optional<Bargain> first = bargain_of(rows.front()),
                               second = rows.size() > 1 ? bargain_of(rows[1]) : std::nullopt;
  if (!first || !second || rows[1].merit.tier != rows.front().merit.tier || first->cost.high < second->cost.low)
    return "";
  return "The likely costs of the first two rows overlap. If their GPUs differ, time a step on each and calibrate "
         "before you rely on their order.";
}

Sentences sweep_answer(const sweep::Study& study, const std::vector<Standing>& rows) {
  const Standing& best = rows.front();
  const char* what = compares_offers(study) ? "offer" : "point";
  if (!best.ok()) return {fmt::format("No {} has a plan that fits.", what)};
  const bool by_cost = study.objective == Objective::cost && best.merit.tier == Merit::Tier::usable;
  const std::string plan = plan_text(best.shape);
  const std::string how =
      std::ranges::count(best.values, best.strategy) > 0 || best.values.empty() ? plan : best.strategy + " at " + plan;
  const std::string speed = speed_phrase(best) + (best.is_inference ? ", " + exactness_phrase(best) : "");
  Sentences text{fmt::format("The {} {} is {}{}.", by_cost ? "cheapest" : "fastest", what, best.name,
                             best.rank.value_or(Rank{}).tie ? ", in a tie with the next" : "")};
  const std::string running =
      fmt::format("It runs {}{}, and gives {}.", best.is_inference || how == plan ? "on " : "", how, speed);
  say(text, {by_cost ? "" : running});
  say(text, outlay_sentences(best));
  say(text, {deadline_sentence(best), by_cost ? running : cheapest_sentence(rows, best)});
  if (by_cost) say(text, bargain_sentences(rows));
  return text;
}

}  // namespace

Summary sweep_summary(const SweepRanking& ranking) {
  const sweep::Study& study = ranking.study();
  Summary summary{.kind = compares_offers(study) ? "offers" : "sweep",
                  .title = study.name,
                  .rows = ranking.rows(),
                  .inputs = listed_inputs(study.fixed),
                  .assumptions = ranking.assumptions()};
  std::vector<Standing>& rows = summary.rows;
  for (Standing& row : rows) row.name = point_name(study, row);
  summary.answer = sweep_answer(study, rows);
  summary.columns = sweep_columns(study, rows);
  constexpr std::size_t most_networks = 10;
  for (std::size_t row = 0; row < std::min(rows.size(), most_networks); ++row)
    say(summary.remarks, {faster_network_sentence(rows[row], rows[row].name)});
  if (study.objective == Objective::cost) say(summary.remarks, {overlap_sentence(rows)});
  say(summary.remarks, legend_sentences(rows));
  if (ranking.dropped_rows())
    summary.remarks.push_back(fmt::format("The report ranks the best {} rows, and results.csv has all.", rows.size()));
  std::vector<std::string> counts;
  for (const auto& [status, count] : ranking.counts()) {
    counts.push_back(fmt::format("{} {}", count.rows, name_of(statuses, status)));
    if (status != Status::ok) counts.back() += fmt::format(" (row {}: {})", count.first_row, count.first_reason);
  }
  if (!compares_offers(study) || !rows.back().ok())
    summary.remarks.push_back(fmt::format("{}: {}.", counted(study.points, "point"), join(counts, "; ")));
  return summary;
}

}  // namespace bubblesim::output
