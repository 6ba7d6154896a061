#pragma once

#include <string>

#include "sim/core/error.hpp"

namespace bubblesim::sweep {

/// One of `count` nearly equal parts of a study.
struct Shard {
  int index = 0;
  int count = 1;

  bool operator==(const Shard&) const = default;
};

/// "I/N".
Shard parse_shard(const std::string& text, const Place& place);

/// The part that Open MPI, a PMI launcher, srun or a Slurm array gives this process, or else the whole.
/// Throws InputError if the launcher's variables make no sense.
Shard launcher_shard();

/// Each run of `count` points is dealt out from another start, so that no shard gets all of one costly value.
int shard_of(int point, int count);

/// The cores that this process may use, less those of the launcher's other processes on this machine.
int available_cores();

}  // namespace bubblesim::sweep
