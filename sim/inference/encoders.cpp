#include "sim/inference/encoders.hpp"

#include <algorithm>

#include "sim/cost/layer_time.hpp"

namespace bubblesim::inference {
namespace {

bool encodes_text(const Encoder& encoder) { return encoder.job == Encoder::Job::encodes_text; }

bool runs_in(const Encoder& encoder, Operation::Kind kind) {
  return !encoder.ops.empty() && (encoder.job == Encoder::Job::decodes_latent) == (kind == Operation::Kind::decode);
}

}  // namespace

double held_encoder_bytes(const Workload& workload, int shards) {
  double bytes = 0;
  for (const Encoder& encoder : workload.encoders) bytes += encoder.weight_bytes / (encodes_text(encoder) ? shards : 1);
  return bytes;
}

bool runs_encoders(const Workload& workload, Operation::Kind kind) {
  return std::ranges::any_of(workload.encoders, [&](const Encoder& encoder) { return runs_in(encoder, kind); });
}

EncoderWork encoder_work(const Workload& workload, const Operation& operation, bool guidance, const GpuProfile& gpu) {
  EncoderWork work;
  for (const Encoder& encoder : workload.encoders) {
    if (!runs_in(encoder, operation.kind)) continue;
    const int calls = guidance && encodes_text(encoder) ? 2 : 1;
    work.seconds += calls * encoder_time(workload, encoder, gpu, 1);
    work.working_bytes = std::max(work.working_bytes, encoder.working_bytes);
    if (encodes_text(encoder) && !operation.seconds) work.shardable_bytes += encoder.weight_bytes;
  }
  work.seconds = operation.seconds.value_or(work.seconds);
  return work;
}

}  // namespace bubblesim::inference
