#pragma once

#include <functional>
#include <string>

#include "study/sweep/shard.hpp"
#include "study/sweep/study.hpp"

namespace bubblesim::sweep {

struct SweepRequest {
  std::string out;
  Shard shard;
  int jobs = 1;
  bool restart = false;  ///< Discard the rows that `out` holds.
  /// Is told how many of the shard's points are done, at the start and after each.
  std::function<void(int done, int total)> progress = [](int, int) {};
};

/// Answers the shard's points that have no row in `out` yet. Returns whether no shard is left to wait for.
/// Throws InputError if `out` holds rows of another study, other inputs or another program, and std::runtime_error if
/// it is stopped.
bool run_shard(const Study& study, const SweepRequest& request);

}  // namespace bubblesim::sweep
