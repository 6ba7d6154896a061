#pragma once

#include <vector>

#include "sim/workload/trace_notes.hpp"

/// Guesses from the shapes and the order of a layer's products what a trace's notes would say.
namespace bubblesim::models {

/// What a linear layer does in its block.
struct Projection {
  workload::Sources adapter = 0;
  bool closes = false;      ///< It takes the result of an attention, or of a feed-forward's activation.
  bool owns_input = false;  ///< Nothing else saves its input, except the linear layers that directly follow.
};

/// One for each of the layer's operations; empty for those that are no linear layers.
std::vector<Projection> find_projections(const Layer& layer, double element_bytes);

/// Fills in whatever the notes leave open.
void complete_notes(const Layer& layer, double element_bytes, workload::LayerNotes& notes);

}  // namespace bubblesim::models
