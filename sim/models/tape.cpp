#include "sim/models/tape.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::models {

Tape::Tape(const WorkloadRequest& request, Place place)
    : request_(request), place_(std::move(place)), glob_matched_(request.freeze.size()) {
  workload_.precision_bits = request.precision.value_or(16);
  workload_.tensor_parallel = tp();
  // Sequence parallelism divides the messages already.
  workload_.scatter_gather = request.scatter_gather && tp() > 1 && !scatters();
}

Tensor Tape::start(Family family, const std::string& module, double rows, double width, double element_bytes) {
  workload_.family = family;
  open(Boundary::outside_blocks, module, "");
  const Tensor first = input(rows, width, element_bytes);
  workload_.input_bytes = first.bytes();
  inputs_ = {first};
  return first;
}

void Tape::cut(const std::vector<Tensor>& outputs, Boundary boundary, const std::string& module,
               const std::string& part) {
  close(outputs);
  open(boundary, module, part);
  inputs_ = outputs;
}

void Tape::open(Boundary boundary, const std::string& module, const std::string& part) {
  if (workload_.layer_count() == limits::layers) {
    throw InputError(place_, fmt::format("the model is over the limit of {} layers; give it fewer", limits::layers));
  }
  if (boundary == Boundary::block) ++blocks_;
  workload_.layers.push_back({.name = part.empty() ? module : module + "." + part,
                              .module = module,
                              .block = boundary == Boundary::outside_blocks ? -1 : blocks_ - 1,
                              .continues = boundary == Boundary::continuation});
  bool frozen = false;
  for (std::size_t i = 0; i < request_.freeze.size(); ++i) {
    // A module's path stands for every layer inside it.
    for (const std::string& glob : {request_.freeze[i], request_.freeze[i] + ".*"}) {
      if (fnmatch(glob.c_str(), layer().name.c_str(), 0) == 0) frozen = glob_matched_[i] = true;
    }
  }
  frozen_.push_back(frozen);
  steps_.clear();
  units_.clear();
  unit("input");
}

void Tape::close(const std::vector<Tensor>& outputs) {
  Layer& done = layer();
  done.output_gradient = false;
  for (const Tensor& output : outputs) {
    done.output_bytes += output.bytes();
    done.output_gradient |= output.gradient;
  }
  // The gradient of the residual stream waits while the branch beside it is worked through.
  if (done.output_gradient) done.workspace_bytes += done.output_bytes;
  done.saves_input = std::ranges::all_of(inputs_, [&](const Tensor& input) { return storages_[input.storage].saved; });
  merge_empty_units();
}

/// Drops the units that keep nothing. Their operations join the first unit that reads their results, if any does.
void Tape::merge_empty_units() {
  Layer& done = layer();
  std::vector<int> index(units_.size(), -1);
  for (std::size_t i = 0; i < units_.size(); ++i) {
    if (units_[i].saved_bytes == 0) continue;
    index[i] = static_cast<int>(done.units.size());
    done.units.push_back(units_[i]);
  }
  for (std::size_t i = steps_.size(); i-- > 0;) {
    const Step& step = steps_[i];
    int& unit = done.ops[i].unit;
    if (!step.saved && unit < 0) continue;
    if (index[step.unit] >= 0) unit = index[step.unit];
    if (step.reads_input && unit >= 0) done.units[unit].reads_input = true;
    for (const int source : step.sources) done.ops[source].unit = unit;
  }
}

Outcome<Workload> Tape::finish(const Tensor& output) {
  close({output});
  for (std::size_t i = 0; i < glob_matched_.size(); ++i) {
    if (glob_matched_[i]) continue;
    throw InputError(request_.place_of("freeze"),
                     fmt::format("{} matches no layer; 'bubblesim workload' shows their names, such as '{}'",
                                 in_quotes(request_.freeze[i]), workload_.layers[layer_index() / 2].name));
  }
  if (request_.context_gradient && !has_context_) {
    throw InputError(request_.place_of("context-gradient"), "this model reads no text embedding; drop the option");
  }
  if (parameter_count(workload_) > max_model_parameters) {
    throw InputError(
        place_, fmt::format("the model is over the limit of {:g} parameters; check its sizes", max_model_parameters));
  }
  if (refusal_) return *refusal_;
  std::erase_if(workload_.edges, [](const Edge& edge) { return edge.to.empty(); });
  std::ranges::stable_sort(workload_.edges, [](const Edge& a, const Edge& b) { return a.from < b.from; });
  return std::move(workload_);
}

void Tape::refuse(const std::string& reason) {
  if (!refusal_) refusal_ = Infeasible{reason};
}

bool Tape::weights(double count) {
  const bool trained = trains_layer(layer_index());
  layer().parameters += count;
  if (!trained) layer().frozen_parameters += count;
  return trained;
}

void Tape::fixed_weights(double count) {
  layer().parameters += count;
  layer().frozen_parameters += count;
}

Tensor Tape::allocate(Tensor like, int step) {
  like.storage = static_cast<int>(storages_.size());
  storages_.push_back({.bytes = like.bytes(), .layer = layer_index(), .step = step});
  return like;
}

Tensor Tape::input(double rows, double width, double element_bytes) {
  return allocate({rows, width, element_bytes > 0 ? element_bytes : this->element_bytes()}, -1);
}

Tensor Tape::context(double rows, double width) {
  has_context_ = true;
  Tensor embedding = input(rows, width);
  embedding.gradient = request_.context_gradient;
  return embedding;
}

Tensor Tape::conditioning(const std::string& name, const Tensor& tensor) {
  storages_[tensor.storage].edge = static_cast<int>(workload_.edges.size());
  workload_.edges.push_back({.kind = EdgeKind::conditioning,
                             .name = name,
                             .from = layer_index(),
                             .bytes = tensor.bytes(),
                             .gradient = tensor.gradient});
  return tensor;
}

Tensor Tape::arrive(EdgeKind kind, const Tensor& tensor, int from) {
  if (from == layer_index()) return tensor;
  workload_.edges.push_back(
      {.kind = kind, .from = from, .to = {layer_index()}, .bytes = tensor.bytes(), .gradient = tensor.gradient});
  return allocate(tensor, -1);
}

Tensor Tape::skip(const Tensor& tensor) { return arrive(EdgeKind::skip, tensor, storages_[tensor.storage].layer); }
Tensor Tape::residual(const Tensor& tensor, int from) { return arrive(EdgeKind::residual, tensor, from); }

void Tape::unit(const std::string& name, bool selective) {
  const auto found = std::ranges::find_if(units_, [&](const Unit& unit) { return unit.name == name; });
  unit_ = static_cast<int>(found - units_.begin());
  if (found == units_.end()) units_.push_back({.name = name, .selective = selective});
}

Tensor Tape::record(Op op, const std::vector<Tensor>& inputs, Tensor like) {
  Step step{.unit = unit_};
  double gradient_bytes = 0;
  for (const Tensor& input : inputs) {
    const Storage& storage = storages_[input.storage];
    if (input.gradient) gradient_bytes += input.bytes();
    if (storage.layer == layer_index()) {
      if (storage.step >= 0) step.sources.push_back(storage.step);
    } else if (storage.edge >= 0) {
      std::vector<int>& users = workload_.edges[storage.edge].to;
      if (users.empty() || users.back() != layer_index()) users.push_back(layer_index());
    } else {
      const auto is_it = [&](const Tensor& given) { return given.storage == input.storage; };
      invariant(std::ranges::any_of(inputs_, is_it), "a tensor reaches a layer over no edge");
      step.reads_input = true;
    }
  }
  if (gradient_bytes == 0) op.input_grad = 0;
  like.gradient = gradient_bytes > 0 || op.weight_grad > 0;
  layer().workspace_bytes = std::max(layer().workspace_bytes, gradient_bytes + like.bytes());
  layer().ops.push_back(op);
  steps_.push_back(std::move(step));
  return allocate(like, static_cast<int>(steps_.size()) - 1);
}

Tensor Tape::record_conversion(const Op& op, const Tensor& x, const Tensor& like) {
  const Storage source = storages_[x.storage];
  const Tensor converted = record(op, {x}, like);
  if (source.layer == layer_index() && source.step >= 0) steps_.back().unit = steps_[source.step].unit;
  return converted;
}

void Tape::keep(int step, double bytes) {
  layer().saved_bytes += bytes;
  if (step < 0) return;
  steps_[step].saved = true;
  units_[steps_[step].unit].saved_bytes += bytes;
}

void Tape::save(const Tensor& tensor) {
  Storage& storage = storages_[tensor.storage];
  if (storage.saved) return;
  storage.saved = true;
  keep(storage.layer == layer_index() ? storage.step : -1, storage.bytes);
}

void Tape::save_extra(double bytes) { keep(static_cast<int>(steps_.size()) - 1, bytes); }

Tensor Tape::narrow(const Tensor& whole) {
  Tensor part = whole.shaped(whole.rows / tp(), whole.width);
  part.scattered = true;
  return allocate(part, storages_[whole.storage].step);
}

void Tape::copy_to_tensor_parallel(const Tensor& tensor) {
  Storage& storage = storages_[tensor.storage];
  if (tp() == 1 || storage.shared_in == layer_index()) return;
  storage.shared_in = layer_index();
  std::vector<LayerCollective>& collectives = layer().collectives;
  if (tensor.scattered) {
    collectives.push_back({Collective::all_gather, tensor.bytes() * tp(), false});
    if (tensor.gradient) collectives.push_back({Collective::reduce_scatter, tensor.bytes() * tp(), true});
  } else if (tensor.gradient) {
    collectives.push_back({Collective::all_reduce, tensor.bytes(), true});
  }
}

}  // namespace bubblesim::models
