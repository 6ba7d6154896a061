#include "cli/output/sweep_csv.hpp"

#include <algorithm>

#include "sim/core/csv.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::output {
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
  const auto item_text = [](const Json& item) { return item.is_string() ? item.get<std::string>() : item.dump(); };
  return text_cell(join(transformed(value, item_text), " "));
}

}  // namespace

void CsvFields::add(const sweep::StoredResult& result) {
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

std::string csv_heading(const std::vector<sweep::Axis>& axes, const std::vector<std::string>& fields) {
  std::vector<std::string> cells = names_in(axes);
  for (const std::string& name : fields)
    cells.push_back(std::ranges::count(axes, name, &sweep::Axis::name) > 0 ? "result." + name : name);
  return join(transformed(cells, text_cell), ",") + '\n';
}

std::string csv_line(const std::vector<sweep::Axis>& axes, const std::vector<std::string>& fields,
                     const sweep::StoredResult& result) {
  std::vector<std::string> cells = transformed(sweep::point_texts(axes, result.coordinates), text_cell);
  for (const std::string& name : fields) {
    const auto field = std::ranges::find(result.scalars, name, &std::pair<std::string, Json>::first);
    cells.push_back(field == result.scalars.end() ? "" : value_cell(field->second));
  }
  return join(cells, ",") + '\n';
}

}  // namespace bubblesim::output
