#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/platform/network.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// Simulated time. Whole nanoseconds make equal times equal, and runs repeatable.
using Nanoseconds = std::int64_t;
/// Throws InputError beyond the limit on simulated time.
void check_duration(double seconds);
Nanoseconds to_nanoseconds(double seconds);
constexpr double to_seconds(Nanoseconds time) { return static_cast<double>(time) / 1e9; }

using TaskId = std::int32_t;
constexpr TaskId no_task = -1;

enum class TaskKind : std::uint8_t { compute, message, collective, host_copy };

/// What a task is for. It labels output and never changes a time.
enum class Role : std::uint8_t {
  forward,
  backward,
  input_grad,
  weight_grad,
  optimizer,
  other_compute,  ///< Such as encoding text or decoding an image.
  activations,
  gradients,
  gradient_reduction,
  weight_gather,
  tensor_parallel,
  exchange,   ///< Among GPUs that share one image.
  host_copy,  ///< Between a GPU and host memory.
  context_parallel,
};
constexpr std::array<Named<Role>, 14> roles{{{"forward", Role::forward},
                                             {"backward", Role::backward},
                                             {"input gradient", Role::input_grad},
                                             {"weight gradient", Role::weight_grad},
                                             {"optimizer", Role::optimizer},
                                             {"other compute", Role::other_compute},
                                             {"activations", Role::activations},
                                             {"gradients", Role::gradients},
                                             {"gradient reduction", Role::gradient_reduction},
                                             {"weight gather", Role::weight_gather},
                                             {"tensor-parallel collective", Role::tensor_parallel},
                                             {"exchange", Role::exchange},
                                             {"host copy", Role::host_copy},
                                             {"context-parallel exchange", Role::context_parallel}}};

struct Label {
  Role role = Role::forward;
  int stage = -1;       ///< Of the work, or of a message's sender; -1 if none.
  int microbatch = -1;  ///< In inference, the denoising step; -1 if none.
};

/// Starts when all its predecessors have ended.
struct Task {
  TaskKind kind = TaskKind::compute;
  Label label;
  int owner = 0;  ///< The worker that computes, or the pattern that communicates.
  /// Compute: how long it takes. Communication: the latency and other overheads before its bytes flow.
  Nanoseconds delay = 0;
  Nanoseconds stall = 0;  ///< Compute: the part of `delay` spent in collectives that were folded into it.
  double bytes = 0;       ///< Communication: each flow carries its share of this.
};

/// GPUs that work in lockstep: one, or a tensor-parallel group.
struct Worker {
  int first_gpu = 0;
  int gpus = 1;
  int device = 0;  ///< Position in the pipeline.
  int replica = 0;
};

/// The flows that a message, a collective or a host copy starts together. Tasks of one pattern flow one after the
/// other.
struct Pattern {
  int first_flow = 0, flow_count = 0;
  int from_worker = 0;          ///< A message's sender, or a collective's first member.
  int to_worker = -1;           ///< A message's receiver. A host copy has its worker at both ends.
  int steps = 1;                ///< In which its flows advance together.
  double latency = 0;           ///< Of all steps, without any bytes.
  double seconds_per_byte = 0;  ///< With the network to itself, as set by its slowest link.
  int slowest_link = -1;
  bool disjoint = true;                            ///< No two of its flows use one link.
  double folded_bytes = 0;                         ///< Of the collectives that were folded into compute tasks.
  Collective collective = Collective::all_reduce;  ///< Unless it has a receiver.
  Algorithm algorithm = Algorithm::direct;
  /// With its links to itself, its flows keep in step and so end together, although some of them share a link.
  bool in_step = false;
  int takes_turns_with = -1;  ///< An earlier pattern in whose queue its tasks wait, if any.

  bool is_host_copy() const { return to_worker == from_worker; }
};

enum class MemoryUse : std::uint8_t { weights, gradients, optimizer, activations, skips, messages };
constexpr std::array<Named<MemoryUse>, 6> memory_uses{{{"weights", MemoryUse::weights},
                                                       {"gradients", MemoryUse::gradients},
                                                       {"optimizer", MemoryUse::optimizer},
                                                       {"activations", MemoryUse::activations},
                                                       {"skips", MemoryUse::skips},
                                                       {"messages", MemoryUse::messages}}};

/// A point in a task's life. Without a task, the start or the end of the whole run.
struct Moment {
  enum class Edge : std::uint8_t { start, first_byte, end };
  TaskId task = no_task;
  Edge edge = Edge::start;
};
constexpr Moment start_of(TaskId task) { return {task, Moment::Edge::start}; }
constexpr Moment first_byte_of(TaskId task) { return {task, Moment::Edge::first_byte}; }
constexpr Moment end_of(TaskId task) { return {task, Moment::Edge::end}; }

/// Memory that each GPU of a worker holds for a while.
struct Buffer {
  int worker = 0;
  MemoryUse use = MemoryUse::activations;
  Moment from, until;
  double bytes = 0;
};

/// Host memory that each GPU of a worker takes up for a while.
struct HostBuffer {
  int worker = 0;
  Moment from, until;  ///< Without a task, the start and the end of the run.
  double bytes = 0;
};

/// Bytes by the kind of tensor.
struct Traffic {
  double main = 0, skip = 0, conditioning = 0;

  double total() const { return main + skip + conditioning; }
  void add(const Traffic& other, double times = 1) {
    main += times * other.main;
    skip += times * other.skip;
    conditioning += times * other.conditioning;
  }
};

/// Parts of a run that must behave alike are twins, and only the first of them has tasks and buffers. Each list gives
/// that one for every index. All are empty if each part stands for itself.
struct Twins {
  std::vector<int> workers, patterns, flows, links;

  int worker(int index) const { return workers.empty() ? index : workers[index]; }
  int pattern(int index) const { return patterns.empty() ? index : patterns[index]; }
};

/// Everything that happens in one run, without times. Made by GraphBuilder, so it has no cycle.
struct TaskGraph {
  std::vector<Worker> workers;
  std::vector<Task> tasks;
  std::vector<Pattern> patterns;
  std::vector<Flow> flows;
  std::vector<Buffer> buffers;
  Traffic traffic;  ///< Of all messages.

  std::vector<int> first_successor;  ///< One per task, and one past the end.
  std::vector<TaskId> successors;
  std::vector<TaskId> order;  ///< Every task after its predecessors.

  std::vector<HostBuffer> host_buffers;
  Twins twins;

  int task_count() const { return static_cast<int>(tasks.size()); }
  std::span<const TaskId> successors_of(TaskId task) const {
    return {successors.data() + first_successor[task], successors.data() + first_successor[task + 1]};
  }
  std::span<const Flow> flows_of(const Pattern& pattern) const {
    return std::span(flows).subspan(pattern.first_flow, pattern.flow_count);
  }
};

/// When every task of a graph ran.
struct Timeline {
  struct Span {
    Nanoseconds start = 0;
    Nanoseconds first_byte = 0;  ///< After the latency and any earlier message. For compute, the start.
    Nanoseconds end = 0;

    bool operator==(const Span&) const = default;
  };
  std::vector<Span> spans;
  std::vector<Nanoseconds> link_busy;  ///< Per link, the time for which it carried a flow, folded ones aside.
  Nanoseconds makespan = 0;

  Nanoseconds at(const Moment& moment) const {
    if (moment.task == no_task) return moment.edge == Moment::Edge::end ? makespan : 0;
    const Span& span = spans[moment.task];
    if (moment.edge == Moment::Edge::start) return span.start;
    return moment.edge == Moment::Edge::end ? span.end : span.first_byte;
  }
};

/// Whether transfers that have their links to themselves are priced as delays. The times are the same either way,
/// to within rounding; `off` exists to show that.
enum class Shortcuts : std::uint8_t { on, off };

/// A short name for charts: "3F0" for an action, otherwise the role.
std::string task_name(const Task& task);

}  // namespace bubblesim
