#include "sim/lower/host_copies.hpp"

#include <algorithm>

namespace bubblesim::lower {

HostCopies::HostCopies(const Plan& plan, const cost::PlanCosts& costs, int worker, graph::GraphBuilder& builder)
    : plan_(plan), costs_(costs), worker_(worker), builder_(builder) {}

const cost::SwappedBlock* HostCopies::swapped_block(const Action& action, int layer) const {
  if (action.kind == ActionKind::weight_grad && !plan_.step_in_backward) return nullptr;
  const std::vector<cost::SwappedBlock>& blocks = costs_.devices[plan_.stages[action.stage].device].swapped;
  const auto found = std::ranges::lower_bound(blocks, layer, {}, &cost::SwappedBlock::last_layer);
  if (found == blocks.end() || found->first_layer > layer || found->bytes == 0) return nullptr;
  return action.kind == ActionKind::forward || found->has_backward ? &*found : nullptr;
}

TaskId HostCopies::copy(HostCopy direction, const Action& action, double bytes, std::initializer_list<TaskId> after) {
  const TaskId task = builder_.host_copy(worker_, direction, {Role::host_copy, action.stage, action.microbatch}, bytes);
  builder_.after(std::exchange(last_copy_[static_cast<std::size_t>(direction)], task), task);
  for (const TaskId earlier : after) builder_.after(earlier, task);
  return task;
}

void HostCopies::enter(const Action& action, int layer, ChainBuilder& chain) {
  if (const cost::SwappedBlock* block = swapped_block(action, layer); block != nullptr && block != loaded_) {
    loaded_ = block;
    chain.await(copy(HostCopy::to_gpu, action, block->bytes, {weight_buffers_.take()}));
  }
  const double bytes = costs_.offloaded.empty() ? 0 : costs_.offloaded[layer];
  if (bytes == 0) return;
  if (action.kind == ActionKind::forward) {
    chain.await(outgoing_.take());
    on_gpu_since_ = end_of(chain.flush());
    return;
  }
  const TaskId fetch =
      copy(HostCopy::to_gpu, action, bytes, {stored_.at({action.microbatch, layer}), incoming_.take()});
  on_gpu_since_ = start_of(fetch);
  chain.await(fetch);
}

void HostCopies::leave(const Action& action, int layer, ChainBuilder& chain) {
  if (const cost::SwappedBlock* block = swapped_block(action, layer)) {
    TaskId done = chain.flush();
    const bool stepped = plan_.step_in_backward && cost::ends_backward(action.kind) && layer == block->first_layer;
    if (stepped && block->trained_bytes > 0) done = copy(HostCopy::to_host, action, block->trained_bytes, {done});
    weight_buffers_.use_until(done);
  }
  const double bytes = costs_.offloaded.empty() ? 0 : costs_.offloaded[layer];
  if (bytes == 0) return;
  TaskId done = chain.flush();
  TaskId& stored = stored_[{action.microbatch, layer}];
  if (action.kind == ActionKind::forward) {
    outgoing_.use_until(done = stored = copy(HostCopy::to_host, action, bytes, {done}));
  } else {
    incoming_.use_until(done);
    if (cost::ends_backward(action.kind)) builder_.hold_on_host(worker_, bytes, start_of(stored), end_of(done));
  }
  builder_.hold(worker_, MemoryUse::activations, bytes, on_gpu_since_, end_of(done));
}

TaskChain add_streamed_step(graph::GraphBuilder& builder, int worker, double seconds, double streamed_bytes) {
  const int chunks = cost::step_chunks(streamed_bytes);
  ChainBuilder chain(builder, worker, {Role::optimizer});
  const TaskId start = chain.flush();
  TakenInTurn<cost::step_buffers> buffers;
  TaskId fetched = start, stored = no_task;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const TaskId fetch = builder.host_copy(worker, HostCopy::to_gpu, {Role::host_copy}, streamed_bytes / chunks);
    builder.after(std::exchange(fetched, fetch), fetch);
    builder.after(buffers.take(), fetch);
    chain.await(fetch);
    chain.compute(seconds / chunks);
    const TaskId stepped = chain.flush();
    const TaskId store = builder.host_copy(worker, HostCopy::to_host, {Role::host_copy}, streamed_bytes / chunks);
    builder.after(stepped, store);
    builder.after(std::exchange(stored, store), store);
    buffers.use_until(store);
  }
  chain.await(stored);
  return chain.finish();
}

}  // namespace bubblesim::lower
