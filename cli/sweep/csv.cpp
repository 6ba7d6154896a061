#include "cli/sweep/csv.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "sim/core/text.hpp"

namespace bubblesim {
namespace {

std::string text_cell(const std::string& raw) {
  std::string text = printable(raw);
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  // Spreadsheets in many languages split at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string value_cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return text_cell(value.get_ref<const std::string&>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  return text_cell(join(items, " "));
}

template <class Visit>
void visit_scalars(const Json& object, const std::string& prefix, const Visit& visit) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (prefix.empty() && key == "point") continue;
    if (value.is_object()) {
      visit_scalars(value, prefix + key + '.', visit);
    } else {
      visit(prefix + key, value);
    }
  }
}

/// In the order of the results that fit, which have the most fields, and with the settings last.
std::vector<std::string> field_columns(const Json& results) {
  std::vector<std::string> names;
  std::unordered_map<std::string, bool> seen;
  for (const bool fitting : {true, false}) {
    for (const Json& result : results) {
      if ((result.at("status") == "ok") != fitting) continue;
      visit_scalars(result, "", [&](const std::string& name, const Json&) {
        if (seen.try_emplace(name).second) names.push_back(name);
      });
    }
  }
  // A null that stands for a whole object is no column.
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::any_of(seen, [&](const auto& other) { return other.first.starts_with(name + '.'); });
  });
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return !name.starts_with("settings."); });
  return names;
}

}  // namespace

std::string sweep_csv(const Json& sweep) {
  std::vector<std::string> axes, cells;
  for (const Json& axis : sweep.at("axes")) {
    axes.push_back(axis.at("name"));
    cells.push_back(text_cell(axes.back()));
  }
  std::unordered_map<std::string, std::size_t> column_of;
  for (const std::string& name : field_columns(sweep.at("results"))) {
    column_of[name] = cells.size();
    cells.push_back(text_cell(std::ranges::count(axes, name) > 0 ? "result." + name : name));
  }
  std::string text = join(cells, ",") + '\n';
  for (const Json& result : sweep.at("results")) {
    std::ranges::fill(cells, "");
    std::size_t axis = 0;
    for (const Json& value : result.at("point")) cells.at(axis++) = value_cell(value);
    visit_scalars(result, "", [&](const std::string& name, const Json& value) {
      if (const auto column = column_of.find(name); column != column_of.end())
        cells[column->second] = value_cell(value);
    });
    text += join(cells, ",") + '\n';
  }
  return text;
}

}  // namespace bubblesim
