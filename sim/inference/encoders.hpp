#pragma once

#include "sim/inference/plan.hpp"
#include "sim/platform/gpu_profile.hpp"
#include "sim/workload/workload.hpp"

/// The text encoders and the autoencoder of a pipeline. Every GPU has them, since every process loads the whole
/// pipeline. Where weights are sharded, so are those of the text encoders, as with Wan's `--t5_fsdp`.
namespace bubblesim::inference {

/// What each GPU holds of them, if the weights are in that many shards.
double held_encoder_bytes(const Workload& workload, int shards);

/// Whether operations of this kind, `encode` or `decode`, have an encoder to run.
bool runs_encoders(const Workload& workload, Operation::Kind kind);

struct EncoderWork {
  double seconds = 0;
  double working_bytes = 0;
  double shardable_bytes = 0;  ///< The weights to gather, if they are sharded. A given time covers that, and has none.
};

/// Of one GPU in an `encode` or a `decode`. The encoders run in turn, and so do the two prompts of guidance.
EncoderWork encoder_work(const Workload& workload, const Operation& operation, bool guidance, const GpuProfile& gpu);

}  // namespace bubblesim::inference
