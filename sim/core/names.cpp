#include "sim/core/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/core/text.hpp"

namespace bubblesim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t longest_compared = 100;
  constexpr std::size_t most_listed = 30;
  const std::string typed = lowercase(name.substr(0, longest_compared));
  const std::string* nearest = nullptr;
  std::size_t best = typed.size() / 2 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(typed, lowercase(candidate.substr(0, longest_compared)));
    if (distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  std::string text = fmt::format("unknown {} {}", what, in_quotes(name));
  if (nearest != nullptr) text += fmt::format(" (did you mean {}?)", in_quotes(*nearest));
  if (known.empty()) return text;
  const std::vector<std::string> listed(known.begin(), known.begin() + std::min(known.size(), most_listed));
  return fmt::format("{}; use one of: {}{}", text, join(listed, ", "), known.size() > most_listed ? ", …" : "");
}

}  // namespace bubblesim
