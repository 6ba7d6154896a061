#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/core/yaml.hpp"
#include "sim/workload/workload.hpp"

/// What a trace says beyond its workload, so that options such as `--lora` can change it (docs/traces.md).
namespace bubblesim::workload {

/// A set of the reasons for which a tensor of a layer may need a gradient.
using Sources = unsigned;
namespace source {
constexpr Sources input = 1;  ///< The output of the layer before, a skip or a residual.
constexpr Sources conditioning = 2;
constexpr Sources weights = 4;
constexpr Sources attention = 8;  ///< The layer's adapters of this kind.
constexpr Sources feed_forward = 16;

constexpr Sources as_written = input | conditioning | weights;
constexpr Sources any = as_written | attention | feed_forward;

constexpr std::array<Named<Sources>, 2> adapters{{{"attention", attention}, {"feed_forward", feed_forward}}};
constexpr std::array<Named<Sources>, 5> names{
    {{"input", input}, {"conditioning", conditioning}, {"weights", weights}, adapters[0], adapters[1]}};
}  // namespace source

struct OpNote {
  Sources after = source::any;  ///< It has an input gradient if any of these needs one.
  Sources adapter = 0;          ///< The kind that LoRA gives this product, if any.
  int packed = 1;               ///< The projections that it stands for, each of which gets an adapter.
};

/// Tensors that are saved if any of `needed_for` needs a gradient.
struct SavedPart {
  double bytes = 0;
  Sources needed_for = 0;
  bool input = false;  ///< They are the layer's input.
};

struct LayerNotes {
  std::vector<OpNote> ops;                      ///< One for each of the layer's.
  std::optional<std::vector<SavedPart>> saved;  ///< Absent if the trace does not say.
  Sources output_after = source::any;
};

/// What decides the types and kernels of a model's activations.
struct Form {
  int bits = 16;
  bool autocast = false;
  bool fused = false;

  bool operator==(const Form&) const = default;
};

/// The same layers in another form. It is read only when it is asked for.
struct RecordedForm {
  Form form;
  Yaml text;
};

struct Trace : Workload {
  bool autocast = false;
  bool fused = false;
  std::vector<LayerNotes> layer_notes;  ///< One for each layer.
  std::vector<Sources> edges_after;     ///< For each edge, the sources of its producer that give it a gradient.
  std::vector<RecordedForm> forms;

  Form form() const { return {precision_bits, autocast, fused}; }
};

/// Whether it is a linear layer, of whose weights there are `depth` × `columns`.
bool is_projection(const Op& op);

/// The notes among the keys of a layer that has been read as `layer`.
LayerNotes parse_layer_notes(const Yaml& entry, const Layer& layer);
/// The value of an optional key that lists sources; all of them if it is absent.
Sources trace_sources(const Yaml& map, const std::string& key);

}  // namespace bubblesim::workload
