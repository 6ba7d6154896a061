#include "study/request/command_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include <optional>
#include <utility>

namespace bubblesim::inline request {
namespace {

bool is_one_of(char c, std::string_view characters) { return characters.find(c) != std::string_view::npos; }

}  // namespace

std::vector<std::string> shell_words(std::string_view line, const Place& place) {
  std::vector<std::string> words;
  bool in_word = false;
  const auto word = [&]() -> std::string& {
    return std::exchange(in_word, true) ? words.back() : words.emplace_back();
  };
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool escapes =
        c == '\\' && i + 1 < line.size() && quote != '\'' && (quote == 0 || is_one_of(line[i + 1], "\"\\$`\n"));
    if (escapes) {
      if (line[++i] != '\n') word() += line[i];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote != '\'' && is_one_of(c, quote == 0 ? "$`|&;<>" : "$`")) {
      throw InputError(
          place, fmt::format("no shell runs this, so '{}' means nothing; remove it, or put it in single quotes", c));
    } else if (quote == 0 && is_one_of(c, "'\"")) {
      quote = c;
      word();
    } else if (quote == 0 && is_one_of(c, " \t\n")) {
      in_word = false;
    } else if (quote == 0 && line.substr(i).starts_with("\u00a0")) {  // Pasted from a page or a spreadsheet.
      in_word = false;
      ++i;
    } else {
      word() += c;
    }
  }
  if (quote != 0) throw InputError(place, fmt::format("the quotation mark {} is never closed; close it", quote));
  return words;
}

std::string as_shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

std::string flags_text(const Options& given, const std::vector<OptionGroup>& groups) {
  std::string text;
  for (const Option& option : options_in(groups)) {
    for (const std::string& value : given.texts(option.name)) {
      text += " --" + option.name;
      if (!option.value.empty()) {
        text += (value.starts_with('-') ? '=' : ' ') + as_shell_word(value);
      } else if (!given.enabled(option.name)) {
        text += "=false";
      }
    }
  }
  return text;
}

Options flags_in(std::span<const std::string> words, const std::vector<OptionGroup>& groups, const Place& place) {
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, words[i].find('='));
    if (!flag.starts_with("--"))
      throw InputError(place,
                       fmt::format("unexpected argument {}; a flag starts with two hyphens", in_quotes(words[i])));
    const Option* option = find_option(groups, flag.substr(2));
    if (option == nullptr) {
      const auto flags = transformed(options_in(groups), [](const Option& known) { return "--" + known.name; });
      throw InputError(place, unknown_name("flag", flag, flags));
    }
    const Place from{place.file, place.line, flag};
    std::string value = "on";
    if (flag != words[i]) {
      value = words[i].substr(flag.size() + 1);
    } else if (!option->value.empty()) {
      if (++i == words.size() || words[i].starts_with("--"))
        throw InputError(from, "has no value; give " + option->value);
      value = words[i];
    }
    if (!option->repeats && options.text(option->name).value_or(value) != value)
      throw InputError(from, "given twice with different values; keep one");
    options.give(*option, value, from);
  }
  return options;
}

}  // namespace bubblesim::inline request
