#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cli/sweep/journal.hpp"

namespace bubblesim {

/// Where each point's row lies in a sweep's journals, so that the rows can be read in order without being held.
class RowIndex {
 public:
  RowIndex(std::vector<JournalFile> journals, int points);

  /// If points have no row, says which shards lack them.
  std::optional<Infeasible> missing() const;

  /// In the order of the points, of which none may be missing. Throws std::runtime_error if a journal has changed.
  void for_each(const std::function<void(const Row&)>& visit) const;

 private:
  struct Spot {
    std::int64_t offset = 0;
    int journal = -1;
    bool settled = false;  ///< A failed row gives way to a later one.
  };

  std::vector<JournalFile> journals_;
  std::vector<Spot> spots_;
};

}  // namespace bubblesim
