#include "sim/workload/trace_layer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/workload/trace_rules.hpp"

namespace bubblesim::workload {
namespace {

constexpr double most_in_trace = 1e15;  ///< Bytes, parameters or rows.
constexpr int most_kernels = 1'000'000;

double plain_amount(const Yaml& value) {
  const double number = value.as(parse_number);
  if (number < 0 || number > most_in_trace) value.fail(fmt::format("give a number from 0 to {}", most_in_trace));
  return number;
}

double plain_amount(const Yaml& map, const std::string& key, double otherwise) {
  const std::optional<Yaml> value = map.find(key);
  return value ? plain_amount(*value) : otherwise;
}

int small_count(const Yaml& map, const std::string& key, int otherwise = 0) {
  const std::optional<Yaml> value = map.find(key);
  return value ? value->integer(0, most_kernels) : otherwise;
}

double layer_seconds(const Yaml& value) {
  const double seconds = value.as(parse_seconds);
  if (seconds > limits::simulated_seconds) {
    value.fail(fmt::format("over the limit of {:.0f} seconds; check the unit", limits::simulated_seconds));
  }
  return seconds;
}

Timing read_timing(const Yaml& map, const Layer& layer, double batch) {
  Timing timing{.batch = batch, .forward = layer_seconds(map.at("forward_time"))};
  const std::optional<Yaml> backward = map.find("backward_time");
  timing.backward = backward ? layer_seconds(*backward) : trace_rules::default_backward(layer, timing.forward);
  const std::optional<Yaml> weight_grad = map.find("weight_grad_time");
  timing.weight_grad =
      weight_grad ? layer_seconds(*weight_grad) : trace_rules::default_weight_grad(layer, timing.backward);
  if (weight_grad && timing.weight_grad > timing.backward) {
    weight_grad->fail(
        fmt::format("{} is more than the backward_time of {}, of which it is a part; lower it, or give "
                    "the whole backward in backward_time",
                    format_seconds(timing.weight_grad), format_seconds(timing.backward)));
  }
  if (const std::optional<Yaml> splitting = map.find("split_time")) timing.splitting = layer_seconds(*splitting);
  return timing;
}

std::vector<Timing> read_timings(const Yaml& entry, const Layer& layer) {
  if (const std::optional<Yaml> forward = entry.find("forward_time")) {
    if (entry.find("timings")) forward->fail("the layer also has timings; move this time there, with batch: 1");
    return {read_timing(entry, layer, 1)};
  }
  for (const char* key : {"backward_time", "weight_grad_time", "split_time"}) {
    if (const std::optional<Yaml> time = entry.find(key)) time->fail("needs a forward_time beside it; add one");
  }
  std::vector<Timing> timings;
  for (const Yaml& item : trace_list(entry, "timings")) {
    item.allow_keys({"batch", "forward_time", "backward_time", "weight_grad_time", "split_time"});
    const int batch = item.at("batch").integer(1, limits::microbatch_size);
    const auto place = std::ranges::lower_bound(timings, batch, {}, &Timing::batch);
    if (place != timings.end() && place->batch == batch) {
      item.at("batch").fail(fmt::format("batch {} is timed twice; keep one", batch));
    }
    timings.insert(place, read_timing(item, layer, batch));
  }
  return timings;
}

std::vector<Unit> read_units(const Yaml& entry, double layer_saved_bytes) {
  std::vector<Unit> units;
  double saved = 0;
  for (const Yaml& item : trace_list(entry, "units")) {
    if (units.size() == max_units_per_layer) {
      item.fail(fmt::format("over the limit of {} units in a layer; join some", max_units_per_layer));
    }
    item.allow_keys({"name", "saved_bytes", "selective", "reads_input"});
    Unit unit{item.at("name").text(), trace_bytes(item, "saved_bytes"), trace_flag(item, "selective"),
              trace_flag(item, "reads_input")};
    if (std::ranges::count(units, unit.name, &Unit::name) > 0) {
      item.fail(fmt::format("the layer has two units called {}; rename one", in_quotes(unit.name)));
    }
    if ((saved += unit.saved_bytes) > layer_saved_bytes * (1 + 1e-9)) {
      item.fail(fmt::format("the units save more than the layer's saved_bytes of {}, of which they are parts; raise it",
                            format_bytes(layer_saved_bytes)));
    }
    units.push_back(std::move(unit));
  }
  return units;
}

Op read_op(const Yaml& item, const std::vector<Unit>& units) {
  static const std::vector<std::string> keys = split(
      "kind flops activation_bytes weight_bytes shape kernels input_grad weight_grad causal unit fp8 after adapter "
      "packed",
      " ");
  item.allow_keys(keys);
  const Yaml kind = item.at("kind");
  Op op{.kind = row_named(trace_rules::op_kinds, kind.text(), "kind of operation", kind.place()).value};
  if (const std::optional<Yaml> flops = item.find("flops")) {
    op.flops = flops->as(parse_flops);
    if (op.kind == OpKind::memory && op.flops > 0) flops->fail("a memory operation has none; give activation_bytes");
  }
  op.activation_bytes = trace_bytes(item, "activation_bytes");
  op.weight_bytes = trace_bytes(item, "weight_bytes");
  if (const std::optional<Yaml> shape = item.find("shape")) {
    const std::vector<Yaml> sides = shape->list();
    if (sides.size() != 3) shape->fail("give three numbers: [rows, depth, columns]");
    op.rows = plain_amount(sides[0]);
    op.depth = plain_amount(sides[1]);
    op.columns = plain_amount(sides[2]);
  }
  op.kernels = small_count(item, "kernels", op.kernels);
  op.input_grad = plain_amount(item, "input_grad", op.input_grad);
  op.weight_grad = plain_amount(item, "weight_grad", op.weight_grad);
  op.causal = trace_flag(item, "causal");
  op.fp8 = trace_flag(item, "fp8");
  if (op.fp8 && op.kind == OpKind::memory) item.at("fp8").fail("a memory operation multiplies nothing; remove this");
  if (const std::optional<Yaml> unit = item.find("unit")) {
    if (units.empty()) unit->fail("the layer has no units; list them under 'units'");
    op.unit = static_cast<int>(&row_named(units, unit->text(), "unit", unit->place()) - units.data());
  }
  return op;
}

std::vector<Op> read_ops(const Yaml& entry, const Layer& layer) {
  if (const std::optional<Yaml> flops = entry.find("forward_flops")) {
    if (entry.find("ops")) flops->fail("the layer also has ops, which give its FLOPs; keep one of the two");
    return {trace_rules::bare_op(layer, flops->as(parse_flops))};
  }
  std::vector<Op> ops;
  for (const Yaml& item : trace_list(entry, "ops")) ops.push_back(read_op(item, layer.units));
  return ops;
}

double parameter_amount(const Yaml& entry, const std::string& key, bool sharded) {
  const std::optional<Yaml> value = entry.find(key);
  if (!value) return 0;
  // One GPU's share need not be whole.
  const bool share = sharded && value->text().find_first_not_of("0123456789.") == std::string::npos;
  const double number = value->as(share ? parse_number : parse_count);
  if (number > most_in_trace) value->fail(fmt::format("over the limit of {} parameters", most_in_trace));
  return number;
}

void read_parameters(const Yaml& entry, const Workload& so_far, Layer& layer) {
  const auto count = [&](const std::string& key) { return parameter_amount(entry, key, so_far.tensor_parallel > 1); };
  layer.parameters = count("parameters");
  layer.tied_parameters = count("tied_parameters");
  if (const std::optional<Yaml> frozen = entry.find("frozen_parameters")) {
    layer.frozen_parameters = frozen->text() == "all" ? layer.parameters : count("frozen_parameters");
    if (layer.frozen_parameters > layer.parameters) {
      frozen->fail("more than the layer's parameters, which include the frozen ones; raise those");
    }
  }
  if (const std::optional<Yaml> quantised = entry.find("quantised_parameters")) {
    layer.quantised_parameters = quantised->text() == "all" ? layer.frozen_parameters : count("quantised_parameters");
    if (layer.quantised_parameters > layer.frozen_parameters) {
      quantised->fail("more than the layer's frozen_parameters, which include the quantised ones; raise those");
    }
    if (layer.quantised_parameters > 0 && so_far.parameter_bytes.quantised == 0) {
      quantised->fail("their size is unknown; add it, as in 'parameter_bytes: {quantised: 1}'");
    }
  }
}

/// Without `ops`, which state their own backward, a layer whose output has no gradient gets none.
void check_untrained(const Yaml& entry, const Layer& layer, const Workload& so_far) {
  if (layer.output_gradient || entry.find("ops")) return;
  const auto trained = [](const Layer& some) { return some.parameters > some.frozen_parameters; };
  const bool input_gradient = !so_far.layers.empty() && so_far.layers.back().output_gradient;
  if (trained(layer) || (input_gradient && std::ranges::any_of(so_far.layers, trained))) {
    entry.at("output_gradient")
        .fail(
            "false means that nothing up to here is trained, but parameters are; remove it (the last layer needs "
            "none), or give those layers 'frozen_parameters: all'");
  }
}

LayerCollective read_collective(const Yaml& item) {
  item.allow_keys({"kind", "bytes", "backward"});
  const Yaml kind = item.at("kind");
  return {row_named(collective_names, kind.text(), "collective", kind.place()).value, trace_bytes(item, "bytes"),
          trace_flag(item, "backward")};
}

SpatialTraffic read_spatial(const Yaml& map) {
  map.allow_keys({"attentions", "heads", "query_bytes", "key_value_bytes", "convolutions", "border_bytes"});
  return {small_count(map, "attentions"),      small_count(map, "heads"),        trace_bytes(map, "query_bytes"),
          trace_bytes(map, "key_value_bytes"), small_count(map, "convolutions"), trace_bytes(map, "border_bytes")};
}

}  // namespace

double trace_bytes(const Yaml& map, const std::string& key, double otherwise) {
  const std::optional<Yaml> value = map.find(key);
  if (!value) return otherwise;
  const double bytes = value->as(parse_bytes);
  if (bytes > most_in_trace) value->fail(fmt::format("over the limit of {} bytes; check the unit", most_in_trace));
  return bytes;
}

bool trace_flag(const Yaml& map, const std::string& key, bool otherwise) {
  const std::optional<Yaml> value = map.find(key);
  return value ? value->as(parse_boolean) : otherwise;
}

std::vector<Yaml> trace_list(const Yaml& map, const std::string& key) {
  const std::optional<Yaml> value = map.find(key);
  return value ? value->list() : std::vector<Yaml>{};
}

int trace_precision_bits(const Yaml& map) {
  const std::optional<Yaml> given = map.find("precision_bits");
  if (!given) return 16;
  const int bits = given->integer(8, 32);
  if (bits != 8 && bits != 16 && bits != 32) given->fail("give 8, 16 or 32");
  return bits;
}

Encoder parse_trace_encoder(const Yaml& entry) {
  entry.allow_keys({"name", "job", "parameters", "weight_bytes", "working_bytes", "precision_bits", "ops"});
  const Yaml job = entry.at("job");
  Encoder encoder{.name = entry.at("name").text(),
                  .job = row_named(trace_rules::encoder_jobs, job.text(), "job", job.place()).value,
                  .parameters = parameter_amount(entry, "parameters", false),
                  .weight_bytes = trace_bytes(entry, "weight_bytes"),
                  .working_bytes = trace_bytes(entry, "working_bytes"),
                  .precision_bits = trace_precision_bits(entry)};
  for (const Yaml& item : trace_list(entry, "ops")) encoder.ops.push_back(read_op(item, {}));
  return encoder;
}

Layer parse_trace_layer(const Yaml& entry, const Workload& so_far) {
  static const std::vector<std::string> keys = split(
      "name forward_time backward_time weight_grad_time forward_flops parameters output_bytes saved_bytes timings "
      "ops module block continues frozen_parameters tied_parameters tied_to output_gradient saves_input "
      "split_time loss_bytes workspace_bytes units collectives spatial quantised_parameters saved_for output_after",
      " ");
  entry.allow_keys(keys);
  Layer layer{.name = entry.at("name").text()};
  if (trim(layer.name).empty()) entry.at("name").fail("the name is empty; give one");
  if (const std::optional<Yaml> module = entry.find("module")) layer.module = module->text();
  layer.continues = trace_flag(entry, "continues");
  read_parameters(entry, so_far, layer);

  layer.output_bytes = trace_bytes(entry, "output_bytes");
  layer.output_gradient = trace_flag(entry, "output_gradient", true);
  check_untrained(entry, layer, so_far);
  layer.saved_bytes = trace_bytes(entry, "saved_bytes");
  layer.loss_bytes = trace_bytes(entry, "loss_bytes");
  if (layer.loss_bytes > layer.saved_bytes * (1 + 1e-9)) {
    entry.at("loss_bytes").fail("this is more than the layer's saved_bytes, of which it is a part; raise those");
  }
  const double input_bytes = so_far.layers.empty() ? so_far.input_bytes : so_far.layers.back().output_bytes;
  layer.saves_input = trace_flag(entry, "saves_input", trace_rules::default_saves_input(layer, input_bytes));
  layer.workspace_bytes = trace_bytes(entry, "workspace_bytes");
  layer.units = read_units(entry, layer.saved_bytes);

  layer.timings = read_timings(entry, layer);
  layer.ops = read_ops(entry, layer);
  if (layer.timings.empty() && layer.ops.empty() && !entry.find("ops")) {
    entry.fail(fmt::format("layer {} has no cost; add forward_time or forward_flops", in_quotes(layer.name)));
  }

  for (const Yaml& item : trace_list(entry, "collectives")) layer.collectives.push_back(read_collective(item));
  if (const std::optional<Yaml> spatial = entry.find("spatial")) layer.spatial = read_spatial(*spatial);
  return layer;
}

}  // namespace bubblesim::workload
