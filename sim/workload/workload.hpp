#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/names.hpp"

/// A model as the simulator sees it. Sizes and work are per sample, and with tensor parallelism per GPU of the group.
namespace bubblesim {

enum class OpKind : std::uint8_t {
  matmul,
  convolution,
  attention,  ///< One fused kernel. Plain attention is matmul and memory operations.
  memory,     ///< Bound by memory bandwidth: norms, activations, additions, copies.
};

/// One operation of a layer's forward pass.
struct Op {
  OpKind kind = OpKind::memory;
  double flops = 0;             ///< 2 per multiply-add; 0 for `memory`. A causal mask is not discounted.
  double activation_bytes = 0;  ///< Read and written.
  double weight_bytes = 0;      ///< Read once per call, whatever the batch.
  /// As a product of [rows × depth] and [depth × columns], where rows grow with the batch; 0 if unknown.
  /// For attention: queries × heads, keys, and the width of a head.
  double rows = 0, depth = 0, columns = 0;
  int kernels = 1;
  /// Backward work as multiples of the forward: 0 where no gradient is needed, 2.5 for fused attention's inputs.
  double input_grad = 1, weight_grad = 0;
  bool causal = false;  ///< Fused attention that skips the masked half.
  int unit = -1;        ///< The unit whose recomputation runs this again; -1 if no backward needs its result.
  bool fp8 = false;     ///< A product of 8-bit operands, in the forward and the backward.

  bool operator==(const Op&) const = default;
};

/// A run of operations whose results are either kept for the backward or computed again.
struct Unit {
  std::string name;        ///< "norm", "query", "attention", …
  double saved_bytes = 0;  ///< The part of the layer's `saved_bytes` that recomputing it frees.
  bool selective = false;  ///< Recomputed by `--recompute selective`.
  /// Recomputing it starts from the layer's input. If no unit of a layer says so, the first one does.
  bool reads_input = false;

  bool operator==(const Unit&) const = default;
};
constexpr int max_units_per_layer = 64;

/// Measured seconds for a whole microbatch of `batch` samples.
struct Timing {
  double batch = 1;
  double forward = 0;
  double backward = 0;  ///< Includes `weight_grad`.
  double weight_grad = 0;
  double splitting = 0;  ///< What a backward in two halves takes beyond `backward`.

  bool operator==(const Timing&) const = default;
};

/// In a `send_receive`, each GPU sends all the bytes to the next one of its group, and the last to the first.
enum class Collective : std::uint8_t { all_reduce, reduce_scatter, all_gather, all_to_all, send_receive };
constexpr std::array<Named<Collective>, 5> collective_names{{{"all_reduce", Collective::all_reduce},
                                                             {"reduce_scatter", Collective::reduce_scatter},
                                                             {"all_gather", Collective::all_gather},
                                                             {"all_to_all", Collective::all_to_all},
                                                             {"send_receive", Collective::send_receive}}};

/// Whether the GPUs send straight to each other, without a ring or a tree.
constexpr bool is_exchange(Collective kind) { return kind >= Collective::all_to_all; }

/// A collective of the tensor-parallel group, which the layer waits for.
struct LayerCollective {
  Collective kind = Collective::all_reduce;
  double bytes = 0;       ///< Of the whole tensor, as if on one GPU.
  bool backward = false;  ///< Part of the input gradient; otherwise of the forward.

  bool operator==(const LayerCollective&) const = default;
};

/// What GPUs must exchange if they share the tokens or pixels of one sample, as in context parallelism.
struct SpatialTraffic {
  int attentions = 0;          ///< Self-attentions, joint ones included, in the layer.
  int heads = 0;               ///< Of each.
  double query_bytes = 0;      ///< Summed over them. Their outputs are as large.
  double key_value_bytes = 0;  ///< Keys plus values, summed over them.
  int convolutions = 0;        ///< Those that read neighbouring rows.
  double border_bytes = 0;     ///< The input rows that they need from one neighbouring patch, summed.

  bool operator==(const SpatialTraffic&) const = default;
};

/// The smallest piece that a cut can separate. Its output feeds the next layer.
struct Layer {
  std::string name;
  std::string module;  ///< The PyTorch module in which the layer starts; empty if unknown.
  /// Block-wise cuts keep a block whole. Blocks count up from 0; embeddings and the head have -1.
  int block = -1;
  /// Continues the module of the layer before, as a feed-forward does its attention. Full recomputation keeps no
  /// input for it, unless a cut lies between the two.
  bool continues = false;

  std::vector<Op> ops;
  std::vector<Timing> timings;  ///< By ascending batch. If there are any, they replace the cost model.

  double parameters = 0;
  double frozen_parameters = 0;  ///< Those of `parameters` without gradient or optimizer state.
  /// Weights that this layer shares with the earlier layer `tied_to`, which counts them. On another GPU they are a
  /// copy, whose gradient is summed with the original's.
  double tied_parameters = 0;
  int tied_to = -1;

  double output_bytes = 0;
  bool output_gradient = true;  ///< False if nothing up to here is trained.

  double saved_bytes = 0;      ///< Held from the forward until the whole backward is done.
  double loss_bytes = 0;       ///< The part of `saved_bytes` that the loss keeps, which lies outside the model.
  bool saves_input = false;    ///< `saved_bytes` includes the output of the layer before.
  double workspace_bytes = 0;  ///< The most that is briefly live on top of `saved_bytes` during the backward.
  std::vector<Unit> units;

  std::vector<LayerCollective> collectives;
  SpatialTraffic spatial;

  double quantised_parameters = 0;  ///< Those of `frozen_parameters` that are stored in fewer bits.

  bool operator==(const Layer&) const = default;
};

enum class EdgeKind : std::uint8_t {
  skip,
  residual,      ///< Goes around a stack of blocks. Travels with the main activation, and counts as it.
  conditioning,  ///< One tensor with many users. A model input is produced by layer 0.
};

/// A tensor that goes further than the next layer.
struct Edge {
  EdgeKind kind = EdgeKind::skip;
  std::string name;  ///< Of a conditioning tensor.
  int from = 0;
  std::vector<int> to;  ///< Ascending, and all after `from`. A skip or residual has one.
  double bytes = 0;
  bool gradient = true;

  bool operator==(const Edge&) const = default;
};

/// Bytes per parameter. A frozen one has only its weight.
struct ParameterBytes {
  double weight = 2;
  double gradient = 2;    ///< As held and as reduced.
  double optimizer = 12;  ///< Master weights, moments and any EMA copy. The step reads and writes them.

  double frozen = 0;     ///< The weight of a frozen parameter; 0 if that is `weight`.
  double quantised = 0;  ///< The weight of a quantised one, with its share of the scales.
  double cast = 0;       ///< Autocast's 16-bit copy of a trained weight, which the passes keep.
  double bucket = 0;     ///< The copy of a gradient in DDP's buckets, on replicas that shard nothing.
  double stepping = 0;   ///< The temporaries of the optimizer's step.
  double fp8 = 0;        ///< The 8-bit copies of a trained weight that fused kernels keep.

  bool operator==(const ParameterBytes&) const = default;
};

enum class Family : std::uint8_t { unknown, unet, diffusion_transformer, language_model };

/// The size of one sample, as users count it. All are 0 where the model does not say, as in a trace.
struct SampleSize {
  int height = 0, width = 0;  ///< Pixels.
  int frames = 0;             ///< 1 for an image.
  int text_tokens = 0;

  bool operator==(const SampleSize&) const = default;
};

/// A frozen model beside the denoiser. It only runs forward, and no GPU has less than all of it.
struct Encoder {
  enum class Job : std::uint8_t { encodes_text, encodes_pixels, decodes_latent };

  std::string name;
  Job job = Job::encodes_text;
  double parameters = 0;
  double weight_bytes = 0;
  std::vector<Op> ops;       ///< For one sample; empty if it is only held in memory.
  double working_bytes = 0;  ///< The most that is live while it runs on one sample.
  int precision_bits = 16;   ///< Of its arithmetic, which may differ from the denoiser's.

  bool operator==(const Encoder&) const = default;
};

/// Which messages between two GPUs take turns: those of one direction, or as under NCCL all of them.
enum class Streams : std::uint8_t { per_direction, per_pair };

/// What the software that runs a plan takes beyond its layers, from the GPU or the core that computes.
struct RuntimeCosts {
  double action_seconds = 0;
  double message_seconds = 0;  ///< For each tensor of a message, at each end.
  double copy_rate = 0;        ///< At which each end copies a message's bytes; 0 if neither does.
  double step_rate = 0;        ///< At which the optimizer's step moves its bytes; 0 leaves that to the GPU's profile.
  Streams streams = Streams::per_direction;

  bool operator==(const RuntimeCosts&) const = default;
};

struct Workload {
  std::string name;
  Family family = Family::unknown;
  std::vector<Layer> layers;  ///< In execution order.
  std::vector<Edge> edges;    ///< In order of production.

  double input_bytes = 0;   ///< Of the first layer: the latent, or the token ids.
  int precision_bits = 16;  ///< Of the arithmetic.
  ParameterBytes parameter_bytes;
  int tensor_parallel = 1;  ///< The width of the group of which this is one GPU's share.
  /// Each GPU of the group sends an equal part of a message, and the receiving group gathers the parts.
  bool scatter_gather = false;
  /// It was trained to make an image in one pass per step, without classifier-free guidance.
  bool guidance_distilled = false;

  bool tf32 = false;  ///< Its 32-bit matrix products run on tensor cores.
  SampleSize sample;
  std::vector<Encoder> encoders;         ///< Those that the job uses; empty if they are left out.
  std::vector<std::string> assumptions;  ///< Sentences: what was left out or guessed in making it.
  int flash_attention = 0;  ///< The version, 2 or 3, that runs its fused attention; 0 leaves the kernel to the stack.
  std::optional<RuntimeCosts> runtime;  ///< If a trace states them.

  int layer_count() const { return static_cast<int>(layers.size()); }
  bool operator==(const Workload&) const = default;
};

double forward_flops(const Layer& layer);
double forward_flops(const Encoder& encoder);
double forward_flops(const Workload& workload);
int block_count(const Workload& workload);
double parameter_count(const Workload& workload);
double trained_parameter_count(const Workload& workload);
/// Of the layer's own parameters, as they are stored.
double weight_bytes(const Layer& layer, const ParameterBytes& bytes);
/// What the model itself saves, and what its loss saves besides.
double saved_bytes(const Workload& workload);
double loss_bytes(const Workload& workload);
/// Whether any layer has them.
bool has_measured_times(const Workload& workload);

}  // namespace bubblesim
