#include "sim/core/yaml_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/core/error.hpp"
#include "sim/core/json.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inline core {
namespace {

/// The bytes of the space at the start of `text`; 0 if there is none.
std::size_t space_length(std::string_view text) {
  for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

/// The bytes of the quoted text at the start of `text`.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t end = 1; end < text.size(); ++end) {
    const bool escape = text[0] == '"' ? text[end] == '\\' : text.substr(end).starts_with("''");
    if (escape) ++end;
    if (!escape && text[end] == text[0]) return end + 1;
  }
  return text.size();
}

/// Text in double quotes, without the pairs of escapes by which JSON writes an emoji, since YAML has none.
std::string without_surrogates(std::string_view quoted) {
  const Json text = lowercase(quoted).find("\\ud") == std::string::npos ? Json() : Json::parse(quoted, nullptr, false);
  return text.is_string() ? text.dump() : std::string(quoted);
}

}  // namespace

std::string screened_yaml(const std::string& text, const std::string& file) {
  std::string screened;
  screened.reserve(text.size());
  bool between_values = true, spaced = true;
  int brackets = 0;
  std::int64_t values = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const char next = rest.front();
    if (const std::size_t space = space_length(rest); space > 0) {
      screened += between_values ? " " : rest.substr(0, space);
      rest.remove_prefix(space);
      spaced = true;
      continue;
    }
    std::size_t length = 1;
    if (between_values && (next == '"' || next == '\'')) length = quoted_length(rest);
    if (spaced && next == '#') length = std::min(rest.find('\n'), rest.size());
    const bool opens = between_values && (next == '[' || next == '{');
    const bool separates =
        (brackets > 0 && next == ',') || (between_values && next == '-' && space_length(rest.substr(1)) > 0);
    const bool closes = brackets > 0 && (next == ']' || next == '}');
    brackets += opens ? 1 : closes ? -1 : 0;
    if (separates && ++values >= limits::yaml_nodes) {
      throw InputError({file, static_cast<int>(std::ranges::count(screened, '\n')) + 1},
                       fmt::format("over the limit of {} values", limits::yaml_nodes));
    }
    between_values = opens || separates || closes || next == ':' || next == '\n' || (next == '\t' && between_values);
    spaced = next == '\n' || next == '\t';
    screened += next == '"' ? without_surrogates(rest.substr(0, length)) : rest.substr(0, length);
    rest.remove_prefix(length);
  }
  return screened;
}

}  // namespace bubblesim::inline core
