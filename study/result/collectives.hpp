#pragma once

#include <string>
#include <vector>

#include "study/result/result.hpp"

namespace bubblesim::inline result {

/// The algorithms by which a run carried one kind of collective, the one with the most bytes first.
struct CollectiveUse {
  Collective kind = Collective::all_reduce;
  std::vector<std::string> algorithms;
};

/// Of the kinds that carried bytes.
std::vector<CollectiveUse> collectives_used(const TaskGraph& graph);

/// "Collectives: all-reduce by tree and ring; all-gather by ring." Empty if there are none.
std::string collectives_sentence(const Detail& detail);

}  // namespace bubblesim::inline result
