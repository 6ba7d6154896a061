#include "sim/workload/trace_notes.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/core/units.hpp"
#include "sim/workload/trace_layer.hpp"

namespace bubblesim::workload {
namespace {

constexpr int most_packed = 64;

OpNote read_op_note(const Yaml& item, const Op& op) {
  OpNote note{.after = trace_sources(item, "after")};
  if (const std::optional<Yaml> adapter = item.find("adapter")) {
    note.adapter = row_named(source::adapters, adapter->text(), "kind of adapter", adapter->place()).value;
    if (!is_projection(op)) {
      adapter->fail("only a linear layer gets one: a matmul with weight_bytes, and a shape that gives its flops");
    }
  }
  if (const std::optional<Yaml> packed = item.find("packed")) note.packed = packed->integer(1, most_packed);
  return note;
}

std::vector<SavedPart> read_saved_parts(const Yaml& list, const Layer& layer) {
  std::vector<SavedPart> parts;
  double written = 0;
  for (const Yaml& item : list.list()) {
    item.allow_keys({"bytes", "for", "input"});
    if (!item.find("for")) item.fail("add 'for', the gradients that need these bytes, such as [weights]");
    parts.push_back({trace_bytes(item, "bytes"), trace_sources(item, "for"), trace_flag(item, "input")});
    if ((parts.back().needed_for & source::as_written) != 0) written += parts.back().bytes;
  }
  if (written > layer.saved_bytes * (1 + 1e-9)) {
    list.fail(fmt::format("these are parts of the layer's saved_bytes of {}, but more; lower them, or remove the key",
                          format_bytes(layer.saved_bytes)));
  }
  return parts;
}

}  // namespace

bool is_projection(const Op& op) {
  // A profile rounds up the rows of a sample where it had to run two.
  const double row_flops = 2 * op.depth * op.columns;
  return op.kind == OpKind::matmul && op.weight_bytes > 0 && op.rows > 0 && row_flops > 0 &&
         std::abs(op.flops / row_flops - op.rows) < 1;
}

Sources trace_sources(const Yaml& map, const std::string& key) {
  const std::optional<Yaml> list = map.find(key);
  if (!list) return source::any;
  Sources sources = 0;
  for (const Yaml& name : list->one_or_list()) {
    sources |= row_named(source::names, name.text(), "source of a gradient", name.place()).value;
  }
  return sources;
}

LayerNotes parse_layer_notes(const Yaml& entry, const Layer& layer) {
  LayerNotes notes{.output_after = trace_sources(entry, "output_after")};
  for (const Yaml& item : trace_list(entry, "ops"))
    notes.ops.push_back(read_op_note(item, layer.ops[notes.ops.size()]));
  notes.ops.resize(layer.ops.size());
  if (const std::optional<Yaml> parts = entry.find("saved_for")) notes.saved = read_saved_parts(*parts, layer);
  return notes;
}

}  // namespace bubblesim::workload
