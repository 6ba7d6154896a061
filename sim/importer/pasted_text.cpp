#include "sim/importer/pasted_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/files.hpp"

namespace bubblesim::importer {
namespace {

/// The length of the colour escape that `text` starts with, or 0.
std::size_t colour_length(std::string_view text) {
  std::size_t start = 0;
  for (const std::string_view escape : {"\x1b", "^[", "\\033", "\\x1b", "\\e", "ESC", "␛", "\ufffd", "←"}) {
    if (text.starts_with(escape)) start = escape.size();
  }
  const std::string_view code = text.substr(start, 24);
  if (!code.starts_with('[')) return 0;
  const std::size_t end = code.find_first_not_of("0123456789;", 1);
  return end != std::string_view::npos && (code[end] == 'm' || code[end] == 'K') ? start + end + 1 : 0;
}

/// The length of the separator between words that `text` starts with, or 0.
std::size_t gap_length(std::string_view text) {
  for (const std::string_view gap : {"\u00a0", "\u2002", "\u2003", "\u200b", "\u202f", "\u3000", "\ufeff", "|", "**"}) {
    if (text.starts_with(gap)) return gap.size();
  }
  return static_cast<unsigned char>(text.front()) <= ' ' ? 1 : 0;
}

}  // namespace

std::vector<PastedLine> pasted_lines(const std::string& text, const std::string& file) {
  constexpr int most_words = 5'000'000;
  const std::string decoded = decode_text(text, file) + '\n';
  std::vector<PastedLine> lines;
  PastedLine line{1};
  std::string word;
  int words = 0;
  for (std::string_view rest = decoded; !rest.empty();) {
    if (const std::size_t colour = colour_length(rest)) {
      rest.remove_prefix(colour);
      continue;
    }
    const std::size_t gap = gap_length(rest);
    if (gap == 0) word += rest.front();
    if (word.ends_with("<stdout>:") || word.ends_with("<stderr>:")) word.clear();
    if (gap > 0 && !word.empty()) {
      if (++words > most_words) {
        throw InputError({file, line.number},
                         fmt::format("over the limit of {} words; keep only the table", most_words));
      }
      line.words.push_back(std::exchange(word, {}));
    }
    if (rest.front() == '\n') {
      const int next = line.number + 1;
      if (!line.words.empty()) lines.push_back(std::move(line));
      line = {next};
    }
    rest.remove_prefix(std::max<std::size_t>(gap, 1));
  }
  return lines;
}

std::optional<double> plain_number(std::string_view word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool whole = error == std::errc{} && end == word.data() + word.size();
  return whole && std::abs(number) < 1e18 ? std::optional(number) : std::nullopt;
}

std::optional<int> number_after(std::string_view prefix, std::string_view word) {
  if (!word.starts_with(prefix)) return std::nullopt;
  word.remove_prefix(prefix.size());
  if (word.empty() || word.size() > 5 || word.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  return std::stoi(std::string(word));
}

}  // namespace bubblesim::importer
