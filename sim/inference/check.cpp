#include "sim/inference/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "sim/workload/unet_outline.hpp"

namespace bubblesim::inference {
namespace {

/// Each check returns what is wrong with an operation, or null.
class OperationChecker {
 public:
  using Kind = Operation::Kind;

  OperationChecker(const InferencePlan& plan, const Workload& workload)
      : plan_(plan),
        model_{0, workload.layer_count() - 1},
        joined_by_(plan.operations.size(), nullptr),
        updated_(plan.steps),
        lacks_modules_(std::ranges::count(plan.operations, Payload::module_outputs, &Operation::payload) > 0 &&
                       !workload::unet_outline(workload)) {}

  const char* check(int index) {
    const Operation& operation = plan_.operations[index];
    if (const char* fault = check_indexes(operation, index)) return fault;
    if (operation.kind == Kind::pass) return check_pass(operation);
    if (operation.kind == Kind::update) return check_update(operation);
    if (operation.kind == Kind::broadcast) return check_broadcast(operation);
    const double seconds = operation.seconds.value_or(0);
    const bool valid = operation.reads.empty() && std::isfinite(seconds) && seconds >= 0;
    return valid ? nullptr : "encoding and decoding must read nothing and take a finite time, not below zero";
  }

  /// Once every operation has been checked.
  bool updates_every_token(int step) const {
    const auto& patches = updated_[step];
    if (patches.empty()) return false;
    const int count = patches.begin()->first;
    return std::ranges::count_if(patches, [&](const auto& patch) { return patch.first == count; }) == count;
  }

 private:
  const char* check_indexes(const Operation& operation, int index) const {
    const std::vector<int>& gpus = operation.gpus;
    if (operation.step < 0 || operation.step >= plan_.steps) return "the plan has no such step";
    if (gpus.empty() || gpus.front() < 0 || gpus.back() >= plan_.gpus ||
        std::ranges::adjacent_find(gpus, std::greater_equal<>()) != gpus.end()) {
      return "its GPUs must be among the plan's, in ascending order";
    }
    if (operation.patch.index < 0 || operation.patch.index >= operation.patch.count) return "it has no such patch";
    const bool earlier = std::ranges::all_of(operation.reads, [&](int read) { return read >= 0 && read < index; });
    return earlier ? nullptr : "it reads an operation that does not come before it";
  }

  const char* check_pass(const Operation& pass) const {
    const LayerRange layers = pass.layers;
    if (layers.first < 0 || layers.first > layers.last || layers.last > model_.last) return "it has no such layers";
    if (!plan_.guidance && pass.branches != Branches::conditional) return "it runs a branch of guidance, which is off";
    if (const char* fault = check_context(pass)) return fault;
    return layers.first == 0 ? check_latent(pass) : check_earlier_layers(pass);
  }

  const char* check_context(const Operation& pass) const {
    if (pass.ring != 1 && (!trades_heads(pass.context) || pass.ring < 1 || pass.shares() % pass.ring != 0))
      return "only GPUs that trade heads can form rings, whose size must divide their number";
    if (pass.patch.count > 1 && !is_stale(pass.context))
      return "it must have all the tokens, or stale keys and values for the others";
    if (pass.shares() == 1) {
      return pass.context == Context::local || pass.context == Context::stale ? nullptr
                                                                              : "one GPU has no other to exchange with";
    }
    if (!trades_heads(pass.context) && (pass.layers != model_ || pass.patch.count > 1))
      return "several GPUs can only share a whole pass of the model, unless they trade heads";
    return pass.context == Context::local ? "its GPUs divide the tokens and exchange nothing" : nullptr;
  }

  const char* check_latent(const Operation& pass) const {
    if (pass.step == 0) return pass.reads.empty() ? nullptr : "the first step starts from noise, and reads nothing";
    if (pass.reads.size() == 1) {
      const Operation& source = plan_.operations[pass.reads.front()];
      if (source.kind == Kind::update && source.step == pass.step - 1 && source.patch.contains(pass.patch)) {
        return source.divided && source.shares() != pass.shares() ? "it reads an update that is divided otherwise"
                                                                  : nullptr;
      }
    }
    return "it must read the update of its tokens in the step before";
  }

  const char* check_earlier_layers(const Operation& pass) const {
    int covered = 0;
    for (const int read : pass.reads) {
      const Operation& source = plan_.operations[read];
      if (source.kind != Kind::pass || source.step > pass.step || source.shares() != pass.shares() ||
          source.patch != pass.patch) {
        return "it can only read passes over the same tokens on as many GPUs, from its own step or an earlier one";
      }
      const bool stands_in = source.step < pass.step && batch_of(source.branches) == batch_of(pass.branches);
      if (source.branches != pass.branches && !stands_in) return "it reads a pass of another branch";
      if (covered >= pass.layers.first || source.layers.first != covered)
        return "the passes that it reads overlap or leave a gap";
      covered = source.layers.last + 1;
    }
    return covered >= pass.layers.first ? nullptr : "the passes that it reads do not reach its first layer";
  }

  const char* check_update(const Operation& update) {
    bool conditional = false;
    for (const int read : update.reads) {
      const Operation& source = plan_.operations[read];
      if (source.kind != Kind::pass || source.layers.last != model_.last || source.step != update.step ||
          source.patch != update.patch) {
        return "it can only read predictions of its own step and tokens";
      }
      const Operation* joined = joined_by_[read];
      if (update.divided && source.shares() != update.shares())
        return "it reads a prediction that is divided otherwise";
      if (!update.divided && source.shares() > 1 &&
          (joined == nullptr || !std::ranges::includes(joined->gpus, update.gpus))) {
        return "it reads a divided prediction that no broadcast has brought to its GPUs";
      }
      conditional = conditional || source.branches != Branches::unconditional;
    }
    updated_[update.step].emplace(update.patch.count, update.patch.index);
    return conditional ? nullptr : "it reads no conditional prediction";
  }

  const char* check_broadcast(const Operation& broadcast) {
    if (broadcast.payload == Payload::module_outputs && lacks_modules_)
      return "it sends a UNet's modules, and there are none";
    for (const int read : broadcast.reads) {
      const Operation& source = plan_.operations[read];
      if (source.kind != Kind::pass && source.kind != Kind::update) return "it can only send from passes and updates";
      if (!std::ranges::includes(broadcast.gpus, source.gpus)) return "a sender is not among its GPUs";
      if (std::exchange(joined_by_[read], &broadcast) != nullptr) return "it sends what was broadcast before";
    }
    return nullptr;
  }

  const InferencePlan& plan_;
  LayerRange model_;
  std::vector<const Operation*> joined_by_;             ///< Per operation, the broadcast of its outputs.
  std::vector<std::set<std::pair<int, int>>> updated_;  ///< Per step, each patch's count and index.
  bool lacks_modules_;                                  ///< The plan sends some, and the model is no UNet.
};

/// Whether each GPU's passes are one of the whole model in each step, in order.
bool passes_keep_in_step(const InferencePlan& plan, const Workload& workload) {
  std::vector<int> passes(plan.gpus);
  for (const Operation& pass : plan.operations) {
    if (pass.kind != Operation::Kind::pass) continue;
    if (pass.layers != LayerRange{0, workload.layer_count() - 1}) return false;
    for (const int gpu : pass.gpus) {
      if (passes[gpu]++ != pass.step) return false;
    }
  }
  return std::ranges::count(passes, plan.steps) == plan.gpus;
}

}  // namespace

std::optional<std::string> check_inference_plan(const InferencePlan& plan, const Workload& workload,
                                                const Platform& platform) {
  if (plan.gpus < 1 || plan.images < 1 || plan.steps < 1) return "the plan needs a GPU, an image and a step";
  if (const std::int64_t needed = std::int64_t{plan.gpus} * plan.images; needed > platform.gpu_count()) {
    return fmt::format("the plan needs {} GPUs, and the platform has {}", needed, platform.gpu_count());
  }
  if (workload.tensor_parallel > 1) return "the workload is one GPU's share of a model, and inference needs the whole";
  OperationChecker checker(plan, workload);
  for (int index = 0; index < std::ssize(plan.operations); ++index) {
    if (const char* fault = checker.check(index)) {
      return fmt::format("operation {}, in step {}: {}", index, plan.operations[index].step, fault);
    }
  }
  for (int step = 0; step < plan.steps; ++step) {
    if (!checker.updates_every_token(step)) return fmt::format("step {} does not update the whole latent", step);
  }
  if (plan.shard_weights && !passes_keep_in_step(plan, workload))
    return "with sharded weights, every GPU must run the whole model once in each step";
  return std::nullopt;
}

}  // namespace bubblesim::inference
