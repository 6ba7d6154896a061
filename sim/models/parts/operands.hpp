#pragma once

#include <vector>

#include "sim/models/tape.hpp"

/// The conversions that bring a product's input and weights into the type in which it multiplies them.
namespace bubblesim::models {

struct WeightMatrix {
  double depth = 0, columns = 0;
  bool trained = false;
  bool bias = false;       ///< The product's own kernel adds one.
  bool adapter = false;    ///< LoRA's.
  bool quantised = false;  ///< Stored in the request's `weights`.
  bool fp8 = false;        ///< Multiplied in 8 bits.

  double count() const { return depth * columns; }
};

struct Operands {
  Tensor input;
  Tensor kept;  ///< The form of the input that the weights' gradient is made from.
  /// What the product waits for: the input with its gradient, and the result of each conversion.
  std::vector<Tensor> sources;
  double weight_bytes = 0;  ///< As the product reads them.
  double brief_bytes = 0;   ///< Of a dequantised copy of the weights.
};

/// Records what runs before `x` is multiplied with `matrix` into a result of `result_elements`.
Operands prepare_operands(Tape& tape, const Tensor& x, const WeightMatrix& matrix, double result_elements);

}  // namespace bubblesim::models
