#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace bubblesim::inline core {

/// What a function, or a pointer to a member, gives for each item.
template <class Range, class Function>
auto transformed(const Range& items, Function function) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Function&, decltype(*std::begin(items))>>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

}  // namespace bubblesim::inline core
