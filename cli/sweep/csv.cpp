#include "cli/sweep/csv.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/core/csv.hpp"
#include "sim/core/text.hpp"

namespace bubblesim {
namespace {

std::string text_cell(const std::string& raw) {
  std::string text = printable(raw);
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  return csv_cell(text);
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

}  // namespace

void CsvFields::add(const Json& result) {
  Group& group = result.at("status") == "ok" ? fitting_ : others_;
  visit_scalars(result, "", [&](const std::string& name, const Json&) {
    if (group.seen.insert(name).second) group.names.push_back(name);
  });
}

std::vector<std::string> CsvFields::names() const {
  std::vector<std::string> all = fitting_.names;
  std::ranges::copy_if(others_.names, std::back_inserter(all),
                       [&](const std::string& name) { return !fitting_.seen.contains(name); });
  // A null that stands for a whole object is no column.
  std::vector<std::string> names;
  std::ranges::copy_if(all, std::back_inserter(names), [&](const std::string& name) {
    return std::ranges::none_of(all, [&](const std::string& other) { return other.starts_with(name + '.'); });
  });
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return !name.starts_with("settings."); });
  return names;
}

SweepCsv::SweepCsv(const Json& axes, const CsvFields& fields) {
  std::vector<std::string> axis_names;
  for (const Json& axis : axes) {
    axis_names.push_back(axis.at("name"));
    headings_.push_back(text_cell(axis_names.back()));
  }
  for (const std::string& name : fields.names()) {
    column_of_[name] = headings_.size();
    headings_.push_back(text_cell(std::ranges::count(axis_names, name) > 0 ? "result." + name : name));
  }
}

std::string SweepCsv::heading() const { return join(headings_, ",") + '\n'; }

std::string SweepCsv::line(const Json& result) const {
  std::vector<std::string> cells(headings_.size());
  std::size_t axis = 0;
  for (const Json& value : result.at("point")) cells.at(axis++) = value_cell(value);
  visit_scalars(result, "", [&](const std::string& name, const Json& value) {
    if (const auto column = column_of_.find(name); column != column_of_.end())
      cells[column->second] = value_cell(value);
  });
  return join(cells, ",") + '\n';
}

}  // namespace bubblesim
