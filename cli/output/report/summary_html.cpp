#include "cli/output/report/summary_html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/xml_tree.hpp"

namespace bubblesim::output {
namespace {

/// `inner` is HTML already.
std::string element(std::string_view tag, std::string_view attributes, std::string_view inner) {
  return fmt::format("<{0}{1}{2}>{3}</{0}>", tag, attributes.empty() ? "" : " ", attributes, inner);
}

std::string each_in(std::string_view tag, const Sentences& texts) {
  return join(transformed(texts, [&](const std::string& text) { return element(tag, "", html_text(text)); }), "\n");
}

std::string section_html(const char* id, const char* title, const std::string& inner) {
  return fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}\n</section>\n", id, title, inner);
}

std::string one_line(const std::string& heading) {
  return boost::replace_all_copy(boost::replace_all_copy(boost::replace_all_copy(heading, "-\n", "-"), "\n/", "/"),
                                 "\n", " ");
}

std::string card_html(const std::string& caption, const std::string& figure, const std::string& remark) {
  return fmt::format("<div class=\"card\"><div>{}</div><strong>{}</strong><div>{}</div></div>\n", html_text(caption),
                     html_text(figure), html_text(remark));
}

/// GPUs may differ, so the peak and the limit are those of the one with the least room.
std::string memory_card(const Detail& detail) {
  const Fit fit = tightest_fit(detail.simulation.metrics, detail.platform(), detail.reserve);
  return card_html("Memory of " + detail.platform().gpus[fit.gpu].host, format_memory(fit.peak_bytes),
                   fmt::format("of {} usable, with {} {}", format_memory(fit.usable_bytes),
                               format_memory(std::abs(fit.excess())), fit.fits() ? "to spare" : "too much"));
}

std::string cards_html(const Standing& best) {
  if (!best.simulated) return "";
  const Estimate& seconds = best.seconds;
  const std::string likely = seconds.high > 0 ? "likely " + format_seconds_range(seconds.low, seconds.high) : "";
  std::string cards;
  const auto add = [&](const char* caption, const std::optional<Estimate>& estimate, const char* unit) {
    if (estimate) cards += card_html(caption, format_amount(estimate->value) + unit, "likely " + range_text(*estimate));
  };
  add("Cost of the run", best.outlay.cost, "");
  if (best.outlay.days) {
    const auto [length, unit] = run_length(*best.outlay.days);
    add("Length of the run", length, unit);
  }
  add("Cost of an image", best.outlay.cost_per_image, "");
  cards += card_html(best.is_inference ? "Latency" : "Iteration", format_seconds(seconds.value), likely);
  if (const auto& mfu = best.outlay.mfu)
    cards += card_html("MFU", format_percent(mfu->value), "of the GPUs' 16-bit peak");
  if (best.result != nullptr) cards += memory_card(*best.result->detail);
  return element("div", R"(class="cards")", cards);
}

/// Compute, bubble and waiting for links, as shares of the longest row.
std::string time_bar_html(const Standing& row, double longest) {
  if (!row.simulated) return "";
  const Metrics& metrics = row.result->metrics();
  std::string parts, words;
  for (const auto& [name, seconds] : std::initializer_list<Named<double>>{{"compute", metrics.compute_seconds},
                                                                          {"bubble", metrics.bubble_seconds},
                                                                          {"waiting", metrics.exposed_seconds}}) {
    parts += fmt::format(R"(<span class="{}" style="width:{:.2f}%"></span>)", name, 100 * seconds / longest);
    words += fmt::format("{}{} {}", words.empty() ? "" : ", ", name, format_seconds(seconds));
  }
  return element("div", fmt::format(R"(class="stack" role="img" aria-label="{0}" title="{0}")", words), parts);
}

const char* column_class(const RankingColumn& column) {
  return column.kind == RankingColumn::Kind::figure ? "number"
         : column.kind == RankingColumn::Kind::name ? "name"
                                                    : "text";
}

std::string cell_html(const RankingColumn& column, const Standing& row) {
  std::string inner = html_text(column.text(row));
  if (column.kind == RankingColumn::Kind::name) boost::replace_all(inner, ":", ":<wbr>");
  if (column.heading == "fits") {
    const bool late = row.outlay.meets_deadline == false;
    inner = element("span",
                    fmt::format(R"(class="badge {}")", !row.ok()           ? "bad"
                                                       : row.tight || late ? "tight"
                                                                           : "ok"),
                    inner);
  }
  return element(
      "td", fmt::format(R"(class="{}" data-label="{}")", column_class(column), html_text(one_line(column.heading))),
      inner);
}

std::string explanation_html(const Summary& summary, const Standing& row) {
  Sentences text;
  if (summary.kind == "offers" && !row.cluster.empty()) text.push_back("Cluster: " + row.cluster + '.');
  const std::string plan = row.simulated ? plan_text(row.shape) : "";
  say(text, {plan.empty() ? "" : "Plan: " + plan + '.', row.why});
  if (row.result != nullptr && !row.is_inference) say(text, row.result->notes);
  const std::string command = "<summary>Command</summary>" + element("code", "", html_text(row.command));
  return html_text(join(text, " ")) + (row.command.empty() ? "" : element("details", "", command));
}

std::string ranking_table_html(const Summary& summary) {
  const bool has_bars = summary.rows.front().result != nullptr;
  const double longest =
      std::ranges::max(transformed(summary.rows, [](const Standing& row) { return row.seconds.value; }));
  std::string head;
  for (const RankingColumn& column : summary.columns)
    head += element("th", fmt::format(R"(scope="col" class="{}")", column_class(column)),
                    html_text(one_line(column.heading)));
  std::string table = element("thead", "", element("tr", "", head));
  for (const Standing& row : summary.rows) {
    std::string cells;
    for (const RankingColumn& column : summary.columns) cells += cell_html(column, row);
    const std::string why = element("td", fmt::format(R"(class="why" colspan="{}")", summary.columns.size()),
                                    (has_bars ? time_bar_html(row, longest) : "") + explanation_html(summary, row));
    table += '\n' + element("tbody", row.ok() && row.rank && row.rank->place == 1 ? R"(class="best")" : "",
                            element("tr", "", cells) + element("tr", "", why));
  }
  const char* legend =
      R"(<p class="legend">The bars are an iteration or an image: <span><i class="compute"></i>compute</span> <span><i class="bubble"></i>bubble: idle on any network</span> <span><i class="waiting"></i>waiting for a link</span></p>)";
  return element("div", R"(class="scroll")", element("table", R"(class="ranking")", table)) + (has_bars ? legend : "");
}

std::string remedies_html(const std::vector<std::vector<std::string>>& remedies) {
  if (remedies.empty()) return "";
  const Sentences headings = transformed(remedies.front(), one_line);
  std::string table = element("thead", "", element("tr", "", each_in("th", headings)));
  for (auto remedy = remedies.begin() + 1; remedy != remedies.end(); ++remedy) {
    std::string cells;
    for (std::size_t c = 0; c < headings.size(); ++c)
      cells += element("td", fmt::format(R"(class="{}" data-label="{}")", c == 0 ? "name" : "text", headings[c]),
                       html_text((*remedy)[c]));
    table += element("tbody", "", element("tr", "", cells));
  }
  return "<h3>What would make it fit</h3>" + element("table", R"(class="ranking")", table);
}

}  // namespace

std::string html_text(std::string_view text) { return platform::xml_escaped(printable(text)); }

std::string header_html(const Summary& summary) {
  const Sentences rest(summary.answer.begin() + 1, summary.answer.end());
  return fmt::format(
      "<div class=\"kind\">bubblesim · {}</div>\n<h1>{}</h1>\n<div "
      "id=\"answer\"><p><strong>{}</strong></p>\n{}</div>\n{}",
      summary.kind, html_text(summary.title), html_text(summary.answer.front()), each_in("p", rest),
      cards_html(summary.rows.front()));
}

int ranking_width(const Summary& summary) {
  constexpr std::size_t letter = 8, padding = 14, page_margins = 82, wrapped_letters = 15;
  std::size_t width = page_margins;
  for (const RankingColumn& column : summary.columns) {
    std::size_t letters = 0;
    for (const std::string& word : split(column.heading, "\n ")) letters = std::max(letters, word.size());
    for (const Standing& row : summary.rows) {
      const std::size_t size = column.text(row).size();
      letters = std::max(letters, column.kind == RankingColumn::Kind::figure ? size : std::min(size, wrapped_letters));
    }
    width += letters * letter + padding;
  }
  return static_cast<int>(width);
}

std::string ranking_html(const Summary& summary) {
  return section_html("ranking", "Ranking",
                      ranking_table_html(summary) + remedies_html(summary.remedies) +
                          element("ul", R"(class="remarks")", each_in("li", summary.remarks)));
}

std::string grounds_html(const Summary& summary) {
  std::string inputs;
  for (const auto& [option, value] : summary.inputs)
    inputs += element("div", "", element("dt", "", html_text(option)) + element("dd", "", html_text(value)));
  const char* lead = R"(<p class="lead">These options hold for every row, unless its command says otherwise.</p>)";
  const char* guessed = R"(<p class="lead">This was guessed or left out, and could change the answer.</p>)";
  return (inputs.empty() ? "" : section_html("inputs", "What was simulated", lead + element("dl", "", inputs))) +
         (summary.assumptions.empty() ? ""
                                      : section_html("assumptions", "Assumptions",
                                                     guessed + element("ul", "", each_in("li", summary.assumptions))));
}

}  // namespace bubblesim::output
