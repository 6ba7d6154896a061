#include "cli/output/summary/real_points.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

constexpr std::array<Named<int PlanShape::*>, 3> moved_degrees{
    {{"pp", &PlanShape::pp}, {"dp", &PlanShape::dp}, {"microbatches", &PlanShape::microbatches}}};

/// The value that says how the row really ran, unless the axis's own does.
std::optional<sweep::Axis::Value> real_value(const sweep::Axis& axis, sweep::Axis::Value value,
                                             const PlanShape& shape) {
  bool moved = false;
  for (const auto& [degree, member] : moved_degrees) {
    const std::string name(degree);
    // The folder of an earlier release has only the texts.
    if (axis.name == name && !value.options.has(name) &&
        value.text.find_first_not_of("0123456789") == std::string::npos)
      value.options.add(name, value.text);
    if (value.options.get(name, parse_number).value_or(shape.*member) == shape.*member) continue;
    value.options.erase(name);
    value.options.add(name, std::to_string(shape.*member));
    moved = true;
  }
  if (!moved) return std::nullopt;
  const auto part = [&](const Given& given) {
    return given.name == axis.name ? given.text : given.name + '=' + given.text;
  };
  value.text = join(transformed(std::vector(value.options.begin(), value.options.end()), part), " ");
  return value;
}

}  // namespace

bool RealPoints::place(sweep::StoredResult& row) {
  if (!row.samples_per_second) return true;
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    std::vector<sweep::Axis::Value>& values = axes_[index].values;
    const std::optional<sweep::Axis::Value> real = real_value(axes_[index], values[row.coordinates[index]], row.shape);
    if (!real) continue;
    auto known = std::ranges::find(values, real->text, &sweep::Axis::Value::text);
    if (known == values.end()) known = values.insert(known, *real);
    row.coordinates[index] = static_cast<int>(known - values.begin());
  }
  return runs_.insert(boost::hash_value(std::tie(row.coordinates, *row.samples_per_second))).second;
}

}  // namespace bubblesim::output
