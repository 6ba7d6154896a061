#pragma once

#include <set>

#include "study/result/result.hpp"

/// The links of a run whose rates are only defaults.
namespace bubblesim::inline result {

/// Estimated links, NICs aside, that limit a transfer or would on a real machine at the slow end.
struct DoubtfulLinks {
  std::set<int> links;
  bool inside_a_node = false;  ///< One of them carries a flow that stays there.
};
DoubtfulLinks doubtful_links(const Detail& detail);

/// The estimated NICs that carry anything.
std::set<int> assumed_nics(const Detail& detail);

}  // namespace bubblesim::inline result
