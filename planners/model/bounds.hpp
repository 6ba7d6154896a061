#pragma once

#include "planners/model/job_costs.hpp"
#include "planners/strategies.hpp"

/// Times that no simulated iteration beats.

namespace bubblesim::model {

/// Allows for the simulation, which may round each task on a path down by up to a nanosecond.
double less_rounding(double seconds, const Job& job);

/// The quickest bound, which reads nothing of the network: one microbatch's work on the fastest GPUs. It holds
/// for all jobs of one workload, platform, microbatch size and sharing of tokens.
class SpreadBound {
 public:
  explicit SpreadBound(const Job& job);
  double seconds(int pp, int microbatches) const;

 private:
  double work_ = 0, rounding_;
};

/// For every plan at the job's degrees, layout and batch, whatever its cuts, placement and order. It is the largest of
/// all work spread perfectly over the devices, one microbatch's way through the model, the costliest layer's work, and
/// all gradients' way through the replicas' links. It counts recomputation only if the job asks for `full` or
/// `selective`, and an unsharded optimizer only if it asks for that. Shard groups are those that it gives, or else a
/// node or all replicas. O(layers). For a strategy that is not pipelined, pass the job with `settings_for` it.
double job_lower_bound(const Job& job);
/// Its part for the work, and its part for the gradients, which takes long on many GPUs.
double work_lower_bound(const Job& job);
double reduction_lower_bound(const Job& job);

/// For every order of the plan's stages with at most `in_flight` forwards held, and with whole backwards unless
/// `split`. It does not read the plan's orders. It does not allow for rounding.
double stages_lower_bound(const Plan& plan, const JobCosts& costs, bool split, int in_flight);

}  // namespace bubblesim::model
