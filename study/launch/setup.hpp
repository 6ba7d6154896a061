#pragma once

#include <cstdint>
#include <string>

#include "study/launch/launch.hpp"

namespace bubblesim::launch {

/// The types of the weights and the arithmetic, whatever is quantised.
enum class Numbers : std::uint8_t { master_weights, autocast, pure_16, full };

/// What all launchers need to know of a simulated result, which must outlive it.
struct Setup {
  Setup(const Result& simulated, std::string files_folder);

  const Result& result;
  const Workload& workload;
  std::string folder;
  int gpus = 0, nodes = 0;
  std::vector<int> gpus_by_node;
  bool equal_nodes = true;  ///< Each node has as many of the plan's GPUs.
  bool bfloat16 = true;     ///< Otherwise 16 bits are float16.
  Numbers numbers = Numbers::master_weights;
  bool fp8 = false;

  const Plan& plan() const { return *result.detail->plan; }
  bool wide_gradients() const { return workload.parameter_bytes.gradient > workload.parameter_bytes.weight; }
  bool narrow_gradients() const { return workload.parameter_bytes.gradient < workload.parameter_bytes.weight; }
  /// PyTorch's name for the type of the arithmetic.
  std::string dtype() const { return numbers == Numbers::full ? "float32" : bfloat16 ? "bfloat16" : "float16"; }
  /// One of the exported files, as a word for a shell.
  std::string path_of(const std::string& name) const;
  /// The command up to its program.
  std::string torchrun() const;
};

/// What a script must do to the model for it to be the simulated one: its attention, and what is trained and how.
void add_model_steps(const Setup& setup, Launch& launch);
/// The same for fused, 8-bit and quantised layers, in software that runs the model's own code.
void add_kernel_steps(const Setup& setup, Launch& launch);

/// What no software can make of the plan's optimizer.
void add_optimizer_gaps(const Setup& setup, Launch& launch);

/// The steps and gaps that all trainers of whole replicas share.
void add_data_parallel_notes(const Setup& setup, Launch& launch);

}  // namespace bubblesim::launch
