#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// A matrix of one sample's activations as one GPU holds it: a row per token or pixel. A copy with another shape is a
/// view, and saving a view keeps all of its storage.
struct Tensor {
  double rows = 0, width = 0;
  double element_bytes = 2;
  bool gradient = false;
  bool scattered = false;  ///< By sequence parallelism: the other GPUs of the group have the other rows.
  int storage = -1;

  double elements() const { return rows * width; }
  double bytes() const { return elements() * element_bytes; }
  Tensor shaped(double new_rows, double new_width) const {
    return {new_rows, new_width, element_bytes, gradient, scattered, storage};
  }
};

/// How a layer stands to the one before it.
enum class Boundary : std::uint8_t {
  outside_blocks,  ///< Embeddings and the head.
  block,
  module,        ///< Another module of the same block.
  continuation,  ///< The rest of the same module.
};

/// Records a symbolic forward pass as autograd would, and derives the layers, edges, units and saved bytes from it.
/// Throws InputError once the model is over the limit on layers or parameters.
class Tape {
 public:
  /// `request` must outlive the tape. `place` is blamed for a model that is too large.
  Tape(const WorkloadRequest& request, Place place);

  const WorkloadRequest& request() const { return request_; }
  double element_bytes() const { return request_.precision.value_or(16) / 8.0; }
  bool autocast() const { return request_.precision_mode == PrecisionMode::autocast; }
  /// Of the model's own parameters. Under autocast they have 32 bits, unless LoRA lets the script cast them.
  double parameter_element_bytes() const { return autocast() && request_.lora_rank == 0 ? 4 : element_bytes(); }
  Family family() const { return workload_.family; }
  int tp() const { return request_.tensor_parallel > 1 ? request_.tensor_parallel : 1; }
  bool scatters() const { return tp() > 1 && request_.sequence_parallel; }
  bool fused() const { return request_.kernels == KernelSet::fused; }

  /// Starts layer 0, and returns its input. `element_bytes` is 0 for the model's precision.
  Tensor start(Family family, const std::string& module, double rows, double width, double element_bytes = 0);
  /// Ends the open layer with `outputs`, and starts one named `module`, or `module`.`part`.
  void cut(const std::vector<Tensor>& outputs, Boundary boundary, const std::string& module,
           const std::string& part = "");
  /// Ends the last layer. Returns why not if `refuse` was called.
  Outcome<Workload> finish(const Tensor& output);
  /// Notes that the model cannot be split as asked. The first reason is kept.
  void refuse(const std::string& reason);

  Layer& layer() { return workload_.layers.back(); }
  int layer_index() const { return workload_.layer_count() - 1; }
  /// Whether the open layer, or the layer `index`, is excluded from training, adapters included.
  bool layer_frozen() const { return frozen_.back(); }
  bool trains_layer(int index) const { return !frozen_[index] && request_.lora_rank == 0; }
  /// Adds weights to the open layer, and says whether they are trained.
  bool weights(double count);
  /// Adds weights that are never trained.
  void fixed_weights(double count);

  /// A tensor that no operation made, and that needs no gradient.
  Tensor input(double rows, double width, double element_bytes = 0);
  /// The input that an encoder made of the text or image. It needs a gradient if the request says so.
  Tensor context(double rows, double width);
  /// Lets later layers use `tensor`; those that do become the users of a conditioning edge.
  Tensor conditioning(const std::string& name, const Tensor& tensor);
  /// The open layer's `input` as if that layer had made it, so that a skip of it starts there.
  Tensor as_own_output(const Tensor& input) { return allocate(input, -1); }
  /// `tensor` as it arrives in the open layer: over a skip from the layer that made it, or as a residual from `from`.
  Tensor skip(const Tensor& tensor);
  Tensor residual(const Tensor& tensor, int from);

  /// The unit of the operations that follow. A name that the layer has used before continues that unit.
  void unit(const std::string& name, bool selective = false);
  /// Adds an operation and returns its result, which has the shape of `like`. It needs a gradient if an input does or
  /// if the operation has a `weight_grad`.
  Tensor record(Op op, const std::vector<Tensor>& inputs, Tensor like);
  /// Likewise, for a change of the type of `x`. It joins the unit that made `x`, which is run again to restore it.
  Tensor record_conversion(const Op& op, const Tensor& x, const Tensor& like);
  /// Keeps `tensor` for the backward. Its storage is counted once, in the first layer that saves it.
  void save(const Tensor& tensor);
  /// Keeps a by-product of the last operation, such as a mask or statistics.
  void save_extra(double bytes);
  /// This GPU's share of the rows of `whole`, which the open layer made.
  Tensor narrow(const Tensor& whole);
  /// The first time that `tensor` enters a split product, adds the collectives that every GPU needs to see all of it.
  void copy_to_tensor_parallel(const Tensor& tensor);

 private:
  struct Storage {
    double bytes = 0;
    int layer = 0;
    int step = -1;  ///< The operation of that layer that made it.
    int edge = -1;
    int shared_in = -1;
    bool saved = false;
  };
  struct Step {
    std::vector<int> sources;  ///< Earlier steps whose results it reads.
    int unit = 0;
    bool saved = false;
    bool reads_input = false;  ///< Of the layer.
  };

  void open(Boundary boundary, const std::string& module, const std::string& part);
  void close(const std::vector<Tensor>& outputs);
  void merge_empty_units();
  void keep(int step, double bytes);
  Tensor allocate(Tensor like, int step);
  Tensor arrive(EdgeKind kind, const Tensor& tensor, int from);

  const WorkloadRequest& request_;
  Place place_;
  Workload workload_;
  std::optional<Infeasible> refusal_;
  std::vector<Storage> storages_;
  std::vector<bool> frozen_, glob_matched_;
  int blocks_ = 0;
  bool has_context_ = false;

  std::vector<Tensor> inputs_;  ///< These and the rest are of the open layer.
  std::vector<Step> steps_;
  std::vector<Unit> units_;
  int unit_ = 0;
};

}  // namespace bubblesim::models
