#include <fmt/core.h>

#include <algorithm>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "cli/output/summary/sweep_ranking.hpp"
#include "sim/core/units.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::output {
namespace {

/// Empty for a study without axes.
std::string point_name(const sweep::Study& study, const std::vector<std::string>& values) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    const std::string& name = study.axes[axis].name;
    const bool is_option = find_option(sweep::question_options(study.question), name) != nullptr;
    parts.push_back(is_option && !names_strategies(name) ? name + ' ' + values[axis] : values[axis]);
  }
  return join(parts, ", ");
}

std::string gpus_text(const Standing& row) {
  const Outlay& outlay = row.outlay;
  if (outlay.gpus == 0) return "";
  return outlay.gpus < outlay.cluster_gpus && !row.is_inference
             ? fmt::format("{} of {}", outlay.gpus, outlay.cluster_gpus)
             : std::to_string(outlay.gpus);
}

RankingColumn price_column() {
  const auto price = [](const Standing& row) { return row.outlay.price ? price_text(*row.outlay.price) : ""; };
  return {.heading = "price", .cell = price, .spare = true};
}

Columns sweep_columns(const sweep::Study& study, const std::vector<Standing>& rows) {
  Columns columns{rank_column()};
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis)
    columns.push_back({study.axes[axis].name, [axis](const Standing& row) { return row.values[axis]; },
                       axis == 0 ? RankingColumn::Kind::name : RankingColumn::Kind::label});
  const bool names_strategy =
      std::ranges::all_of(rows, [](const Standing& row) { return std::ranges::count(row.values, row.strategy) > 0; });
  const bool searched = study.question == sweep::Question::tune;
  const Columns plan =
      names_strategy ? Columns{} : for_report({{"plan", &Standing::strategy, RankingColumn::Kind::text}}, !searched);
  Columns closing = closing_columns();
  closing.front().only_in_report = study.compares_offers();
  closing.back().spare = true;
  return joined({columns, study.compares_offers() ? Columns{price_column()} : Columns{},
                 for_report({{"GPUs", gpus_text}}, !has_outlay(rows)), plan, figure_columns(rows),
                 rows.front().is_inference ? Columns{approximation_column()} : Columns{}, closing});
}

/// For a row that is worth considering beside `best`.
std::string rival_sentence(const Standing& row, const Bargain& own, const Bargain& best) {
  const double speed = best.time.value / own.time.value, extra = own.cost.value / best.cost.value - 1;
  const double margin = row.merit.tie_margin;
  if (extra >= margin)
    return fmt::format("{} is worth considering too: it is {:.2f}× as fast, and costs {:.0f}% more.", row.name, speed,
                       100 * extra);
  if (std::abs(speed - 1) < margin) return fmt::format("{} ties with it in both time and cost.", row.name);
  return fmt::format("{} ties with it in cost ({:+.1f}%) and is {:.2f}× as fast{}.", row.name, 100 * extra, speed,
                     own.merit.approximate && !best.merit.approximate ? ", but approximate"
                     : speed > 1                                      ? ", so it is likely the better buy"
                                                                      : "");
}

/// Which rows are worth considering, and why the others are not.
Sentences bargain_sentences(const std::vector<Standing>& rows) {
  constexpr std::size_t most_named = 6;
  const std::optional<Bargain> best = bargain_of(rows.front());
  Sentences worth, others;
  for (auto row = rows.begin() + 1; best && row != rows.end(); ++row) {
    const std::optional<Bargain> own = bargain_of(*row);
    if (!own) continue;
    if (row->outlay.meets_deadline == false) {
      const auto [length, unit] = run_length(own->time);
      others.push_back(
          fmt::format("{} misses the deadline: it takes {}{}.", row->name, format_amount(length.value), unit));
    } else if (const Standing* better = better_bargain(rows, *row)) {
      others.push_back(fmt::format("{} is no faster and no cheaper than {}.", row->name, better->name));
    } else {
      worth.push_back(rival_sentence(*row, *own, *best));
    }
  }
  say(worth, others);
  worth.resize(std::min(worth.size(), most_named));
  return worth;
}

std::string idle_gpus_sentence(const Standing& row) {
  const Outlay& outlay = row.outlay;
  if (!row.ok() || !outlay.cost || outlay.paid_gpus <= outlay.gpus) return "";
  return fmt::format(
      "{} uses {} of its {} GPUs. If you can rent only those, it costs about {}; 'objective: cost' compares such "
      "parts.",
      row.name, outlay.gpus, outlay.paid_gpus, format_amount(outlay.cost->value * outlay.gpus / outlay.paid_gpus));
}

/// A tie allows only for the error of two plans on one cluster.
std::string overlap_sentence(const std::vector<Standing>& rows) {
  if (rows.size() < 2 || rows[1].merit.tier != Merit::Tier::usable || rows[1].cluster == rows.front().cluster)
    return "";
  const std::optional<Bargain> first = bargain_of(rows.front()), second = bargain_of(rows[1]);
  if (!first || !second || first->cost.high < second->cost.low) return "";
  return "The likely costs of the first two rows overlap. If their GPUs differ, time a step on each and calibrate "
         "before you rely on their order.";
}

/// The points of each status, and why the first of each that is not ok failed.
std::string counts_sentence(const SweepRanking& ranking) {
  const sweep::Study& study = ranking.study();
  std::vector<std::string> counts;
  for (const auto& [status, count] : ranking.counts()) {
    counts.push_back(fmt::format("{} {}", count.rows, name_of(statuses, status)));
    if (status == Status::ok) continue;
    const std::string name =
        point_name(study, sweep::point_texts(study.axes, sweep::point_coordinates(study.axes, count.first_point)));
    counts.back() += fmt::format(" ({}{}{})", name, name.empty() ? "" : ": ", count.first_reason);
  }
  return fmt::format("{}: {}.", counted(study.points, "point"), join(counts, "; "));
}

Sentences sweep_answer(const sweep::Study& study, const std::vector<Standing>& rows) {
  const Standing& best = rows.front();
  const char* what = study.compares_offers() ? "offer" : "point";
  if (!best.ok()) return {fmt::format("No {} has a plan that fits.", what)};
  const std::optional<std::string> deadline = study.fixed.text("deadline");
  const bool in_time = deadline && best.outlay.meets_deadline == true;
  const bool by_cost = study.objective == Objective::cost && best.merit.tier == Merit::Tier::usable;
  const std::string plan = plan_text(best.shape);
  const std::string how =
      std::ranges::count(best.values, best.strategy) > 0 || best.values.empty() ? plan : best.strategy + " at " + plan;
  const std::string speed = speed_phrase(best) + (best.is_inference ? ", " + exactness_phrase(best) : "");
  Sentences text{fmt::format("The {} {}{} is {}{}.", by_cost ? "cheapest" : "fastest", what,
                             in_time ? " within the deadline of " + *deadline : "", best.name,
                             best.rank.value_or(Rank{}).tie ? ", in a tie with the next" : "")};
  const std::string running =
      fmt::format("It runs {}{}, and gives {}.", best.is_inference || how == plan ? "on " : "", how, speed);
  say(text, {by_cost ? "" : running});
  say(text, outlay_sentences(best));
  say(text, {in_time ? "" : deadline_sentence(best), by_cost ? running : cheapest_sentence(rows, best)});
  if (by_cost) say(text, bargain_sentences(rows));
  constexpr std::size_t most_checked = 6;
  for (std::size_t row = 0; study.compares_offers() && row < std::min(rows.size(), most_checked); ++row)
    say(text, {idle_gpus_sentence(rows[row])});
  return text;
}

}  // namespace

Summary sweep_summary(const SweepRanking& ranking) {
  const sweep::Study& study = ranking.study();
  Summary summary{.kind = study.compares_offers() ? "offers" : "sweep",
                  .title = study.name,
                  .rows = ranking.rows(),
                  .inputs = listed_inputs(study.fixed),
                  .assumptions = ranking.assumptions()};
  std::vector<Standing>& rows = summary.rows;
  for (Standing& row : rows) row.name = row.values.empty() ? row.strategy : point_name(study, row.values);
  summary.answer = sweep_answer(study, rows);
  summary.columns = sweep_columns(study, rows);
  if (!rows.front().notes.empty())
    summary.remarks.push_back(fmt::format("{}: {}.", rows.front().name, join(rows.front().notes, "; ")));
  constexpr std::size_t most_networks = 10;
  for (std::size_t row = 0; row < std::min(rows.size(), most_networks); ++row)
    say(summary.remarks, {faster_network_sentence(rows[row], rows[row].name)});
  if (study.objective == Objective::cost) say(summary.remarks, {overlap_sentence(rows)});
  say(summary.remarks, legend_sentences(rows));
  if (ranking.dropped_rows())
    summary.remarks.push_back(fmt::format("The report ranks the best {} rows, and results.csv has all.", rows.size()));
  if (!study.compares_offers() || !rows.back().ok()) summary.remarks.push_back(counts_sentence(ranking));
  if (study.question == sweep::Question::tune && rows.front().status == Status::out_of_memory)
    summary.remarks.emplace_back("For one cluster, 'bubblesim tune' lists what would make the model fit.");
  return summary;
}

}  // namespace bubblesim::output
