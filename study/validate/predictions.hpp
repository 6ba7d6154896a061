#pragma once

#include <optional>
#include <string>

#include "study/request/resources.hpp"
#include "study/result/result.hpp"
#include "study/validate/run_table.hpp"

/// What the simulator says of a row, given the request that it stands for. Each throws InputError if it cannot say.
namespace bubblesim::validate {

struct Prediction {
  std::optional<double> seconds;     ///< Empty if `error` says why.
  std::optional<double> peak_bytes;  ///< Of the fullest GPU.
  std::optional<double> speedup;     ///< Of inference on several GPUs, over one.
  std::optional<TimeRange> range;    ///< Of a whole run, as are the next three.
  bool out_of_memory = false;
  double exposed_share = 0;  ///< Of its time, for which it waits for links.
  std::string kind;          ///< Its `kind_of_job`.
  std::string error;
};

/// As `run` or `infer` answers the request.
Prediction predict_run(const RunRow& row, const Request& request, Resources& resources);
/// Of one denoising step of the row's `images` together.
Prediction predict_step(const RunRow& row, const Request& request, Resources& resources);
Prediction predict_collective(const RunRow& row, const Request& request, Resources& resources);
// Single kernels, to which no stack adds anything.
Prediction predict_product(const RunRow& row, const Request& request, Resources& resources);
Prediction predict_attention(const RunRow& row, const Request& request, Resources& resources);

}  // namespace bubblesim::validate
