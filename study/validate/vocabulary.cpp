#include "study/validate/vocabulary.hpp"

#include <regex>

#include "sim/core/csv.hpp"
#include "study/request/command_text.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::validate {
namespace {

struct Phrase {
  std::string kind, example;
  std::regex pattern;
  std::string flags;
};

const std::vector<Phrase>& phrases() {
  static const std::vector<Phrase> all = [] {
    constexpr std::size_t columns = 4;
    std::vector<Phrase> rows;
    read_csv(vocabulary_files().front().text, "vocabulary.csv", columns,
             [&](std::vector<std::string>& cells, const Place&) {
               cells.resize(columns);
               rows.push_back({cells[0], cells[1], std::regex(cells[2]), cells[3]});
             });
    return rows;
  }();
  return all;
}

}  // namespace

std::optional<std::string> flags_for_cell(const RunRow& row, const std::string& column, const std::string& kind) {
  const std::string words = row.words(column);
  if (words.size() > longest_description) return std::nullopt;
  for (const Phrase& phrase : phrases()) {
    if (phrase.kind == kind && std::regex_match(words, phrase.pattern)) return phrase.flags;
  }
  return std::nullopt;
}

void read_description(const RunRow& row, const std::string& column, const std::vector<OptionGroup>& groups,
                      Request& request, const std::string& kind) {
  if (row.text(column).empty()) return;
  const std::string& of = kind.empty() ? column : kind;
  if (const auto flags = flags_for_cell(row, column, of)) return give_flags(*flags, row.place(column), groups, request);
  std::vector<std::string> examples;
  for (const Phrase& phrase : phrases()) {
    if (phrase.kind == of && !phrase.example.empty()) examples.push_back(phrase.example);
  }
  throw InputError(row.place(column), unknown_name("value", row.text(column), examples));
}

void give_flags(const std::string& flags, const Place& place, const std::vector<OptionGroup>& groups,
                Request& request) {
  static const std::vector<OptionGroup> any{{.options = all_options()}};
  for (const Given& flag : flags_in(shell_words(flags, place), any, place)) {
    if (const Option* option = find_option(groups, flag.name)) request.read(*option, flag.text, place);
  }
}

}  // namespace bubblesim::validate
