#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// How a group of GPUs denoises one image. Like a training plan it holds an order and no times. It holds no sizes
/// either: every byte follows from the workload's tensors.
namespace bubblesim::inference {

/// The passes of classifier-free guidance. `both` is one batch of two.
enum class Branches : std::uint8_t { conditional, unconditional, both };
constexpr int batch_of(Branches branches) { return branches == Branches::both ? 2 : 1; }

/// One of `count` equal shares of the image's tokens.
struct Patch {
  int index = 0, count = 1;

  bool contains(const Patch& other) const { return count == 1 || *this == other; }
  bool operator==(const Patch&) const = default;
};

/// How a pass over some of the tokens attends to the others.
enum class Context : std::uint8_t {
  local,     ///< It has them all.
  by_heads,  ///< Its GPUs trade tokens for heads around each attention, and pass keys and values round any ring.
  gathered,  ///< Its GPUs gather each attention's keys and values, and wait for them.
  /// Each GPU keeps the last keys and values that it has seen of every token. Several GPUs refresh them in the
  /// background, for the next step.
  stale,
  /// `by_heads` on a patch. Each GPU keeps the last keys and values of its own heads and its own part of the ring.
  stale_by_heads,
};
constexpr bool trades_heads(Context context) {
  return context == Context::by_heads || context == Context::stale_by_heads;
}
constexpr bool is_stale(Context context) { return context == Context::stale || context == Context::stale_by_heads; }

/// What a broadcast sends of a pass.
enum class Payload : std::uint8_t {
  crossing,        ///< The tensors that later layers use.
  module_outputs,  ///< The output of each of its modules, used or not. Only for a UNet, cut between modules.
};

/// Layers `first` to `last`, both included.
struct LayerRange {
  int first = 0, last = 0;

  bool contains(int layer) const { return first <= layer && layer <= last; }
  bool operator==(const LayerRange&) const = default;
  bool operator<(const LayerRange& other) const {
    return first != other.first ? first < other.first : last < other.last;
  }
};

struct Operation {
  enum class Kind : std::uint8_t {
    /// Runs `layers`. Several GPUs divide its tokens. From layer 0 it reads the update of the step before. Otherwise it
    /// reads, in order, passes on as many GPUs that together cover the earlier layers; one of an earlier step makes
    /// this
    /// step approximate.
    pass,
    /// Each GPU turns the predictions of the passes that it reads into the next latent. Takes no time. Unless it is
    /// `divided` as they are, a broadcast must have joined the predictions of several GPUs.
    update,
    /// Every GPU gets all that the operations in `reads` give out, and waits for what it sends and receives. A GPU
    /// sends once the last of its own among them is done.
    /// Any other read between two GPUs is a message that the sender does not wait for. Of two operations that divide
    /// the tokens, each GPU reads from that of the same rank.
    broadcast,
    /// Each GPU runs the workload's encoders of text, once per prompt, and of pixels.
    encode,
    /// Each GPU runs the workload's decoder.
    decode,
  };

  Kind kind = Kind::pass;
  int step = 0;
  std::vector<int> gpus;   ///< Ascending positions in the image's group.
  std::vector<int> reads;  ///< Indexes of earlier operations.
  Patch patch;             ///< Of a pass or an update.

  LayerRange layers;
  int stage = 0;  ///< Labels a pass in timelines.
  Branches branches = Branches::conditional;
  Context context = Context::local;
  int ring = 1;  ///< Of a pass that trades heads, as in `cost::ContextSplit`.

  std::optional<double> seconds;        ///< Of encoding or decoding, in place of what the encoders take.
  Payload payload = Payload::crossing;  ///< Of a broadcast.
  bool divided = false;                 ///< Each GPU of an update makes only its own share of the patch.

  /// Into how many shares its GPUs divide its patch.
  int shares() const { return kind == Kind::pass || divided ? static_cast<int>(gpus.size()) : 1; }
};

struct InferencePlan {
  int gpus = 1;  ///< Per image.
  /// Made side by side, by one copy of the plan each. Image i starts at the platform's GPU i × `gpus`.
  int images = 1;
  int steps = 1;
  bool guidance = true;
  /// Each GPU does its own in this order. They read only earlier ones, so no plan can deadlock.
  std::vector<Operation> operations;
  /// Each GPU holds an equal share of the weights, and all of them gather each block as their passes reach it. So each
  /// must run the whole model once in every step.
  bool shard_weights = false;
};

/// What each GPU of a pass works on.
double samples_per_gpu(const Operation& pass);

/// The steps whose result differs from that on one GPU: they use a tensor of an earlier step, or leave out a branch.
std::vector<int> approximate_step_numbers(const InferencePlan& plan);
inline int approximate_steps(const InferencePlan& plan) {
  return static_cast<int>(approximate_step_numbers(plan).size());
}

}  // namespace bubblesim::inference
