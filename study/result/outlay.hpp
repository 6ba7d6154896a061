#pragma once

#include <array>
#include <optional>

#include "sim/platform/platform.hpp"
#include "study/request/request.hpp"

/// Days, money and the use of the GPUs, from a simulated time (docs/money.md).
namespace bubblesim::inline result {

/// A figure and its likely range.
struct Estimate {
  double value = 0, low = 0, high = 0;

  Estimate times(double factor) const { return {factor * value, factor * low, factor * high}; }
};

/// Each is empty without the samples, the price or the FLOPs that it needs.
struct Outlay {
  int gpus = 0;  ///< In use.
  int cluster_gpus = 0, paid_gpus = 0;
  std::optional<double> price;  ///< Of an hour of one of those that are paid for, as a mean.
  std::optional<Estimate> mfu, days, cost, cost_per_million_samples, cost_per_image;
  std::optional<bool> meets_deadline;

  /// What results are compared by: the cost of an image, or else of the run, or else of a million samples.
  const std::optional<Estimate>& compared_cost() const {
    return cost_per_image ? cost_per_image : cost ? cost : cost_per_million_samples;
  }
  /// The same for the time of training, in seconds.
  double compared_seconds(double samples_per_second) const;
};

/// By the names of their fields.
constexpr std::array<Named<std::optional<Estimate> Outlay::*>, 5> outlay_estimates{
    {{"mfu", &Outlay::mfu},
     {"days", &Outlay::days},
     {"cost", &Outlay::cost},
     {"cost_per_million_samples", &Outlay::cost_per_million_samples},
     {"cost_per_image", &Outlay::cost_per_image}}};

/// What NICs of a higher rate would give, with the plan tuned again.
struct FasterNetwork {
  double rate = 0;  ///< Of a NIC, in bytes per second.
  double speedup = 0;
  std::optional<double> break_even_price;  ///< Of a GPU-hour, at which the run would cost what it does now.
  std::optional<bool> meets_deadline;
};

struct Detail;

/// `seconds` is the time of the iteration, or of the images, that `detail` simulated.
Outlay outlay_of(const Request& request, const Detail& detail, const Estimate& seconds);

/// What a plan of `gpus` GPUs, which are the platform's first, costs an hour.
std::optional<double> hourly_price(const Request& request, const Platform& platform, int gpus);

}  // namespace bubblesim::inline result
