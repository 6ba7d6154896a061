#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/plan/recompute.hpp"

namespace bubblesim {

enum class SkipRouting : std::uint8_t { relay, direct, stack };
constexpr std::array<Named<SkipRouting>, 3> skip_routings{
    {{"relay", SkipRouting::relay}, {"direct", SkipRouting::direct}, {"stack", SkipRouting::stack}}};

enum class Transfers : std::uint8_t { overlap, blocking, rendezvous };
constexpr std::array<Named<Transfers>, 3> transfer_rules{
    {{"overlap", Transfers::overlap}, {"blocking", Transfers::blocking}, {"rendezvous", Transfers::rendezvous}}};

enum class Layout : std::uint8_t { dp_inside, pp_inside };
constexpr std::array<Named<Layout>, 2> layouts{{{"dp-inside", Layout::dp_inside}, {"pp-inside", Layout::pp_inside}}};

/// What the replicas divide among them. Each level includes those before it: ZeRO 1, 2 and 3.
enum class Sharding : std::uint8_t { none, optimizer, gradients, weights };
constexpr std::array<Named<Sharding>, 4> shardings{{{"none", Sharding::none},
                                                    {"optimizer", Sharding::optimizer},
                                                    {"gradients", Sharding::gradients},
                                                    {"weights", Sharding::weights}}};

/// Whose way of sharding gradients is followed. The other levels of Sharding run one way only.
enum class ShardingStyle : std::uint8_t { ideal, deepspeed, fsdp, fsdp_no_sync };
constexpr std::array<Named<ShardingStyle>, 4> sharding_styles{{{"ideal", ShardingStyle::ideal},
                                                               {"deepspeed", ShardingStyle::deepspeed},
                                                               {"fsdp", ShardingStyle::fsdp},
                                                               {"fsdp-no-sync", ShardingStyle::fsdp_no_sync}}};

/// A backward is either one `backward`, or an `input_grad` and later a `weight_grad`.
enum class ActionKind : std::uint8_t { forward, backward, input_grad, weight_grad };

struct Action {
  ActionKind kind = ActionKind::forward;
  int stage = 0;
  int microbatch = 0;

  bool operator==(const Action&) const = default;
};

/// Per device, its actions in turn.
using Orders = std::vector<std::vector<Action>>;

struct Stage {
  int first_layer = 0;
  int last_layer = 0;  ///< Inclusive.
  int device = 0;      ///< Position in the pipeline.

  bool operator==(const Stage&) const = default;
};

/// What is kept in host memory while no GPU works on it.
struct Offload {
  bool optimizer = false, activations = false;

  bool operator==(const Offload&) const = default;
};
constexpr std::array<Named<bool Offload::*>, 2> offloadable{
    {{"optimizer", &Offload::optimizer}, {"activations", &Offload::activations}}};

/// PyTorch DDP's default.
constexpr double default_bucket_bytes = 25 << 20;

/// How one training iteration runs: order only, never times. Every replica follows the same orders.
struct Plan {
  std::vector<Stage> stages;  ///< Consecutive, not empty, and covering every layer.
  Orders orders;
  int dp = 1;
  int tp = 1;  ///< Equals the workload's `tensor_parallel`.
  int microbatch_size = 1;
  int microbatches = 1;  ///< Per replica.
  Layout layout = Layout::dp_inside;
  SkipRouting skips = SkipRouting::relay;
  Transfers transfers = Transfers::overlap;
  Sharding sharding = Sharding::none;
  double bucket_bytes = default_bucket_bytes;  ///< A bucket takes whole layers until it has this many bytes.
  std::vector<Recompute> recompute;            ///< One per layer, or empty for none.
  /// Runs of this many data ranks shard among themselves, and each holds all there is. It divides `dp` × `cp`; with 0,
  /// or more than that, all are one group.
  int shard_group = 0;
  ShardingStyle sharding_style = ShardingStyle::ideal;
  /// Context parallelism: `cp` tensor-parallel groups share each sample's tokens, as `ring` × Ulysses. Each holds the
  /// weights, and so is a data rank like a replica.
  int cp = 1, ring = 1;
  Offload offload;
  int swap_blocks = 0;  ///< Per device, the blocks whose weights wait in host memory.
  bool step_in_backward = false;

  /// The samples' worth of tokens that one GPU has of a microbatch.
  double samples_per_gpu() const { return static_cast<double>(microbatch_size) / cp; }
  int pp() const { return static_cast<int>(orders.size()); }
  int stage_count() const { return static_cast<int>(stages.size()); }
  std::int64_t global_batch() const { return std::int64_t{dp} * microbatches * microbatch_size; }
  Recompute recompute_of(int layer) const { return recompute.empty() ? Recompute{} : recompute[layer]; }
  int stage_of(int layer) const;
  int device_of(int layer) const { return stages[stage_of(layer)].device; }

  bool operator==(const Plan&) const = default;
};

/// The first of the `tp` consecutive GPUs that are `device` of `replica`. With context parallelism, give cp × tp.
constexpr int first_gpu(Layout layout, int pp, int dp, int tp, int replica, int device) {
  return tp * (layout == Layout::dp_inside ? device * dp + replica : replica * pp + device);
}

/// As PyTorch writes it: "3F0", "3B0", "3I0", "3W0".
std::string action_text(const Action& action);

}  // namespace bubblesim
