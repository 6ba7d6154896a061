#pragma once

#include <map>
#include <string>

namespace bubblesim::inline result {

/// The simulator's errors on runs that were left out of its fit, from platforms/errors.yaml (docs/validation.md). The
/// first four are logarithms of ratios, which four runs of five stay within.
struct KnownErrors {
  std::map<std::string, std::map<std::string, double>> stacks;  ///< By built-in stack, and then by kind of job.
  double unseen_source = 0;                                     ///< Of a source that no constant was fitted to.
  double calibrated = 0;                                        ///< Of such a source, after a fit to three of its runs.
  double kernels = 0;                                           ///< Of single products and attentions.

  double comparison = 0;  ///< The mean error of the ratio between two runs of one job.
  double memory = 0;      ///< The share by which the peak may be off.
};

const KnownErrors& known_errors();

}  // namespace bubblesim::inline result
