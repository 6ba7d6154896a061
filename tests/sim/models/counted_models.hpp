#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "sim/models/request.hpp"

namespace bubblesim::pytorch {

/// What PyTorch 2.13 counts for the classes of diffusers 0.35.2 and transformers 5.17, and for U-ViT's own code, on the
/// meta device at batch 1. docs/workloads.md has the method.
struct Counts {
  double parameters, forward_flops, saved_bytes;
  int skips = 0;
  double skip_bytes = 0;
  double backward_flops = 0;  ///< 0 if not counted.
};

struct CountedModel {
  const char* name;
  std::string base;  ///< A preset, or a class with its defaults.
  const char* changes;
  WorkloadRequest request;
  Counts counts;
};

inline std::ostream& operator<<(std::ostream& out, const CountedModel& model) { return out << model.name; }

class PyTorchCounts : public ::testing::TestWithParam<CountedModel> {};

inline std::string counted_name(const ::testing::TestParamInfo<CountedModel>& info) { return info.param.name; }

}  // namespace bubblesim::pytorch
