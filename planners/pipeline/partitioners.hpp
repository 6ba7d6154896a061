#pragma once

#include <functional>
#include <string>
#include <vector>

#include "planners/partition/cuts.hpp"
#include "planners/pipeline/draft.hpp"

/// The cuts that the named strategies consider.
namespace bubblesim::pipeline {

struct Partition {
  partition::Cuts cuts;
  std::string note;       ///< For the user, if these cuts are taken.
  bool fallback = false;  ///< Only for when no other fits.
};
using Partitions = Outcome<std::vector<Partition>>;

/// One or more ways to cut for stages on `devices`, where the user gave no cuts and asked for `balanced`.
using Partitioner = std::function<Partitions(const Draft& draft, const std::vector<int>& devices)>;

/// Evens out the stages' forward, backward and recomputation times, each on its own device.
Partitions balanced_partition(const Draft& draft, const std::vector<int>& devices);
/// PULSE's, for one wave. Unless the job asks for the paper's, there is one for each of many weights of communication.
/// They do not depend on the links, so a faster link never loses the cuts that a slower one had.
Partitions skip_aware_partition(const Draft& draft, const std::vector<int>& devices);
/// AdaPipe's, for one stage per device, likewise; and the balanced one.
Partitions memory_aware_partition(const Draft& draft, const std::vector<int>& devices);

/// Those that the job's rule gives, where `balanced` stands for a strategy's `own` partitioner.
Partitions partition_by_rule(const Draft& draft, const std::vector<int>& devices, const Partitioner& own);

}  // namespace bubblesim::pipeline
