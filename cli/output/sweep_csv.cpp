#include "cli/output/sweep_csv.hpp"

#include <algorithm>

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

}  // namespace

void CsvFields::add(const StoredResult& result) {
  Group& group = result.status == Status::ok ? fitting_ : others_;
  for (const auto& [name, value] : result.scalars) {
    if (group.seen.insert(name).second) group.names.push_back(name);
  }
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

SweepCsv::SweepCsv(const std::vector<Axis>& axes, const CsvFields& fields) : axes_(axes) {
  for (const Axis& axis : axes) headings_.push_back(text_cell(axis.name));
  for (const std::string& name : fields.names()) {
    column_of_[name] = headings_.size();
    headings_.push_back(text_cell(std::ranges::count(axes, name, &Axis::name) > 0 ? "result." + name : name));
  }
}

std::string SweepCsv::heading() const { return join(headings_, ",") + '\n'; }

std::string SweepCsv::line(const StoredResult& result) const {
  std::vector<std::string> cells(headings_.size());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis)
    cells[axis] = text_cell(axes_[axis].values[result.coordinates[axis]].text);
  for (const auto& [name, value] : result.scalars) {
    if (const auto column = column_of_.find(name); column != column_of_.end())
      cells[column->second] = value_cell(value);
  }
  return join(cells, ",") + '\n';
}

}  // namespace bubblesim
