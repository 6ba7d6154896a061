#pragma once

#include <vector>

namespace bubblesim::model {

/// Leaves at most `most` of the items, evenly spread, with the first and the last. `most` is at least 2.
template <class T>
void thin_out(std::vector<T>& items, std::size_t most) {
  if (items.size() <= most) return;
  for (std::size_t i = 0; i < most; ++i) items[i] = items[i * (items.size() - 1) / (most - 1)];
  items.resize(most);
}

}  // namespace bubblesim::model
