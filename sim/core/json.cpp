#include "sim/core/json.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"

namespace bubblesim::inline core {
namespace {

void emit_string(YAML::Emitter& out, const std::string& text) {
  const std::string word = lowercase(text);
  const bool keyword = word == "true" || word == "false" || word == "yes" || word == "no" || word == "on" ||
                       word == "off" || word == "null" || word == "y" || word == "n";
  if (keyword || word.empty() || word[0] < 'a' || word[0] > 'z') out << YAML::DoubleQuoted;
  out << text;
}

/// Collections of scalars go on one line, unless they are long or at the top.
bool fits_one_line(const Json& value, int depth) {
  return depth > 0 && std::ranges::none_of(value, [](const Json& item) {
           return item.is_structured() || (item.is_string() && item.get_ref<const std::string&>().size() > 60);
         });
}

void emit_yaml(YAML::Emitter& out, const Json& value, int depth) {
  if (value.is_structured()) {
    if (fits_one_line(value, depth)) out << YAML::Flow;
    out << (value.is_object() ? YAML::BeginMap : YAML::BeginSeq);
    for (const auto& item : value.items()) {
      if (value.is_object()) emit_string(out, item.key());
      emit_yaml(out, item.value(), depth + 1);
    }
    out << (value.is_object() ? YAML::EndMap : YAML::EndSeq);
  } else if (value.is_string()) {
    emit_string(out, value.get_ref<const std::string&>());
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << value.dump();
  }
}

}  // namespace

Json json_number(double value) {
  if (value == std::floor(value) && std::abs(value) < 0x1p62) return static_cast<std::int64_t>(value);
  return value;
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string yaml_text(const Json& value) {
  YAML::Emitter out;
  emit_yaml(out, value, 0);
  return std::string(out.c_str()) + '\n';
}

}  // namespace bubblesim::inline core
