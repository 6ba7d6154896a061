#include "sim/cost/passes.hpp"

#include <algorithm>
#include <vector>

namespace bubblesim::cost {
namespace {

/// Before a split backward, PyTorch walks the graph. For each of the forward's kernels that takes this share of what it
/// takes to call one weight gradient later (scripts/benchmark-split).
constexpr double walk_share = 1.0 / 15;

bool has_weights(const Op& op) { return op.kind == OpKind::matmul && op.weight_bytes > 0; }

class Passes {
 public:
  Passes(const Workload& workload, std::span<const Op> ops, const GpuProfile& gpu, double samples)
      : gpu_(gpu),
        samples_(samples),
        own_attention_(workload.flash_attention == 0),
        arithmetic_{workload.precision_bits, workload.tf32,
                    own_attention_ ? gpu.software.picks_flash2 : workload.flash_attention == 2},
        adapted_(std::ranges::any_of(ops, [](const Op& op) { return has_weights(op) && op.weight_grad == 0; })) {}

  void run(const Op& op, Part part, PassTime& pass) const {
    const double times = part == Part::forward ? 1 : part == Part::input_grad ? op.input_grad : op.weight_grad;
    if (times <= 0) return;
    const double measured = times * working_seconds(op, part, samples_, arithmetic_, gpu_) + starting_seconds(op, gpu_);
    pass.device += std::max(factor(op, part) * measured, times * peak_seconds(op, samples_, arithmetic_, gpu_));
    // The trained products beside frozen ones are adapters, which have two each.
    const bool adapter = part == Part::forward && adapted_ && has_weights(op) && op.weight_grad > 0;
    pass.host += (op.kernels + (adapter ? gpu_.software.adapter_launches / 2 : 0)) * gpu_.launch_seconds;
  }

 private:
  double factor(const Op& op, Part part) const {
    const SoftwareConstants& software = gpu_.software;
    if (op.kind == OpKind::matmul) return software.kernel_factor;
    const double of_kind = op.kind == OpKind::memory        ? software.pointwise_factor
                           : op.kind == OpKind::convolution ? software.convolution_factor
                           : own_attention_                 ? software.attention_factor
                                                            : 1;
    return software.kernel_factor * of_kind * (part == Part::forward ? 1 : gpu_.backward_factor);
  }

  const GpuProfile& gpu_;
  double samples_;
  bool own_attention_;  ///< The stack picks the kernel.
  Arithmetic arithmetic_;
  bool adapted_;
};

}  // namespace

CollectiveCalls tensor_collective_calls(const Workload& workload, const Layer& layer) {
  CollectiveCalls calls;
  if (workload.tensor_parallel == 1) return calls;
  for (const LayerCollective& collective : layer.collectives) ++(collective.backward ? calls.backward : calls.forward);
  return calls;
}

LayerTime modelled_time(const Workload& workload, std::span<const Op> ops, CollectiveCalls calls, const GpuProfile& gpu,
                        double samples) {
  const Passes passes(workload, ops, gpu, samples);
  const double call_seconds = gpu.software.collective_launches * gpu.launch_seconds;
  PassTime forward{.host = calls.forward * call_seconds}, inputs{.host = calls.backward * call_seconds}, weights;
  double kernels = 0, trained_products = 0;
  for (const Op& op : ops) {
    passes.run(op, Part::forward, forward);
    passes.run(op, Part::input_grad, inputs);
    passes.run(op, Part::weight_grad, weights);
    kernels += op.kernels;
    if (op.kind != OpKind::memory && op.weight_grad > 0) ++trained_products;
  }
  // In a whole backward, the kernels of one gradient hide the launches of the other.
  const double whole = PassTime{inputs.device + weights.device, inputs.host + weights.host}.seconds();
  LayerTime time{forward.seconds(), inputs.seconds(), whole - inputs.seconds()};
  if (weights.seconds() == 0) return time;
  const double split_seconds = gpu.software.split_launches * gpu.launch_seconds;
  weights.host += trained_products * split_seconds;
  time.splitting = kernels * walk_share * split_seconds;
  time.deferring = std::max(0.0, weights.seconds() - time.weight_grad);
  return time;
}

PassTime repeated_forward(const Workload& workload, std::span<const Op> ops, const Recompute& recompute,
                          const GpuProfile& gpu, double samples) {
  const Passes passes(workload, ops, gpu, samples);
  PassTime time;
  for (const Op& op : ops) {
    if (recompute.has(op.unit)) passes.run(op, Part::forward, time);
  }
  return time;
}

LayerTime added_time(const Workload& workload, int layer, std::span<const Op> added, CollectiveCalls calls,
                     const GpuProfile& gpu, double samples) {
  const Layer& own = workload.layers[layer];
  if (!own.timings.empty()) return {};
  const CollectiveCalls before = tensor_collective_calls(workload, own);
  std::vector<Op> ops = own.ops;
  ops.insert(ops.end(), added.begin(), added.end());
  const LayerTime with =
      modelled_time(workload, ops, {before.forward + calls.forward, before.backward + calls.backward}, gpu, samples);
  const LayerTime without = modelled_time(workload, own.ops, before, gpu, samples);
  return {with.forward - without.forward, with.backward() - without.backward()};
}

double overlap_slowdown(const Workload& workload, const GpuProfile& gpu) {
  return has_measured_times(workload) ? 0 : gpu.software.overlap_slowdown;
}

}  // namespace bubblesim::cost
