#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// The sides of one sample's activation. A sequence of tokens is one row of `width` tokens.
struct Extent {
  double channels = 1, frames = 1, height = 1, width = 1;

  double positions() const { return frames * height * width; }
  double elements() const { return channels * positions(); }
  Extent with_channels(double count) const { return {count, frames, height, width}; }
  Extent with_frames(double count) const { return {channels, count, height, width}; }
};

/// An activation that occupies memory as long as a copy of it exists, as a tensor does in Python. It must not outlive
/// its pass.
struct Live : Extent {
  std::shared_ptr<const void> storage;
};

/// Records a forward pass without autograd: its weights, its operations and the most memory that is live at once.
class ForwardPass {
 public:
  explicit ForwardPass(double element_bytes) : element_bytes_(element_bytes) {}
  ForwardPass(const ForwardPass&) = delete;
  ForwardPass& operator=(const ForwardPass&) = delete;

  double element_bytes() const { return element_bytes_; }

  /// Starts another run through the same weights, which stands for `times` equal ones.
  void run_again(double times);
  void add_weights(double count) { run_parameters_ += count; }

  /// Memory that no operation fills. `element_bytes` is 0 for the pass's own.
  Live hold(const Extent& extent, double element_bytes = 0);
  /// Kernels that each read and write `extent` once, and take no new memory.
  void in_place(const Extent& extent, int kernels = 1);
  /// One kernel that reads `elements` and writes the result.
  Live pointwise(const Extent& result, double elements);
  Live copy(const Extent& x) { return pointwise(x, x.elements()); }
  /// A sum or product of two activations.
  Live combine(const Extent& x) { return pointwise(x, 2 * x.elements()); }
  /// A pointwise function written out as `kernels` kernels, each of which makes a new tensor of the one before.
  Live written_out(const Extent& x, int kernels);

  /// A product with weights, each of whose results sums `depth` terms.
  Live product(OpKind kind, const Extent& x, const Extent& result, double depth, bool bias);
  Live linear(const Extent& x, double channels, bool bias = true);
  /// A batched product of two activations that hold `elements` between them.
  Live activation_product(const Extent& result, double depth, double elements);
  /// Fused attention, in which each query sees `keys` keys.
  Live attend(const Extent& query, double keys, double head_width);

  /// What was recorded.
  Encoder encoder(const std::string& name, Encoder::Job job) const;

 private:
  void record(Op op);

  double element_bytes_;
  double times_ = 1;
  double parameters_ = 0, run_parameters_ = 0;
  double live_bytes_ = 0, peak_bytes_ = 0;
  std::vector<Op> ops_;
};

}  // namespace bubblesim::models
