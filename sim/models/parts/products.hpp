#pragma once

#include <cstdint>

#include "sim/models/tape.hpp"

/// Operations with a matrix of weights.
namespace bubblesim::models {

/// How Megatron-style tensor parallelism divides a linear layer (Shoeybi et al., arXiv 1909.08053).
enum class Split : std::uint8_t {
  none,
  columns,  ///< Each GPU makes a share of the result's width, from the whole input.
  rows,     ///< Each GPU has a share of the input's width, and the results are summed.
};

enum class LinearRole : std::uint8_t { other, attention, feed_forward };

struct Linear {
  bool bias = true;
  Split split = Split::none;
  LinearRole role = LinearRole::other;  ///< Decides whether it gets a LoRA adapter.
  int tied_to = -1;                     ///< The layer whose weights it uses.
};

/// `width` is that of the whole result, over all GPUs.
Tensor linear(Tape& tape, const Tensor& x, double width, const Linear& options = {});

/// One GPU's share of `width`, rounded up.
double share_of(const Tape& tape, double width);

/// Sums partial results over the tensor-parallel group. With sequence parallelism each GPU keeps a share of the rows.
Tensor reduce_from_tensor_parallel(Tape& tape, const Tensor& partial);

/// With sequence parallelism, one GPU's rows of a tensor that every GPU has whole.
Tensor scatter_rows(Tape& tape, const Tensor& x);

constexpr double index_bytes = 8;

/// Looks up a row of `width` in a table of `entries` for each row of `ids`.
Tensor embedding(Tape& tape, const Tensor& ids, double entries, double width);

/// Pixels of one or more frames, with a row of `tensor` for each and a column for each channel.
struct Image {
  Tensor tensor;
  double height = 0, width = 0;

  double frames() const { return tensor.rows / (height * width); }
  double channels() const { return tensor.width; }
  Image with(const Tensor& other) const { return {other, height, width}; }
};

struct Convolution {
  double kernel = 3;
  double stride = 1;
  double padding = -1;  ///< Of both sides together; -1 for kernel − 1.
  bool over_time = false;
  bool bias = true;
};

/// The result is empty, with a side of 0, if the image is smaller than the kernel.
Image convolve(Tape& tape, const Image& x, double channels, const Convolution& options = {});

}  // namespace bubblesim::models
