#include "study/result/outlay.hpp"

#include <algorithm>

#include "study/result/result.hpp"

namespace bubblesim::inline result {
namespace {

constexpr double seconds_per_hour = 3600, seconds_per_day = 24 * seconds_per_hour;

/// For one sample or image, on all GPUs together. It is 0 if the workload does not say for every layer.
double model_flops(const Detail& detail) {
  const Workload& workload = *detail.workload;
  // The rest of a fused attention's backward computes its scores again.
  constexpr double most_input_grad = 2;
  double flops = 0;
  for (const Layer& layer : workload.layers) {
    if (layer.ops.empty() && !layer.timings.empty()) return 0;
    for (const Op& op : layer.ops) {
      const double input_grad = op.kind == OpKind::attention ? std::min(op.input_grad, most_input_grad) : op.input_grad;
      flops += op.flops * (detail.plan ? 1 + input_grad + op.weight_grad : 1);
    }
  }
  const auto& image = detail.inference_plan;
  return flops * workload.tensor_parallel * (image ? image->steps * (image->guidance ? 2 : 1) : 1);
}

/// Of each GPU that is paid for.
std::vector<std::optional<double>> paid_prices(const Request& request, const Platform& platform, int gpus) {
  std::vector<std::optional<double>> prices = transformed(platform.gpus, &Gpu::price);
  prices.insert(prices.end(), platform.left_out_prices.begin(), platform.left_out_prices.end());
  if (request.charge != Charge::all) prices.resize(gpus);
  return prices;
}

}  // namespace

double Outlay::compared_seconds(double samples_per_second) const {
  return days ? days->value * seconds_per_day : 1e6 / samples_per_second;
}

std::optional<double> hourly_price(const Request& request, const Platform& platform, int gpus) {
  std::vector<std::optional<double>> prices = paid_prices(request, platform, gpus);
  // The same GPUs must give the same sum in any order.
  std::ranges::sort(prices);
  double total = 0;
  for (const std::optional<double>& price : prices) {
    if (!price) return std::nullopt;
    total += *price;
  }
  return total;
}

Outlay outlay_of(const Request& request, const Detail& detail, const Estimate& seconds) {
  const std::vector<GpuUse>& used = detail.simulation.metrics.gpus;
  const auto samples = static_cast<double>(detail.plan ? detail.plan->global_batch() : detail.inference_plan->images);
  const Estimate per_sample = seconds.times(1 / samples);
  const Platform& platform = detail.platform();
  Outlay outlay{.gpus = static_cast<int>(used.size()),
                .cluster_gpus = platform.gpu_count() + static_cast<int>(platform.left_out_prices.size())};
  outlay.paid_gpus = static_cast<int>(paid_prices(request, platform, outlay.gpus).size());

  double peak = 0;
  for (const GpuUse& use : used) peak += platform.profile(use.gpu).peak_flops;
  if (const double at_peak = model_flops(detail) / peak; at_peak > 0 && per_sample.low > 0)
    outlay.mfu = {at_peak / per_sample.value, at_peak / per_sample.high, at_peak / per_sample.low};
  if (request.samples) {
    outlay.days = per_sample.times(*request.samples / seconds_per_day);
    if (request.deadline) outlay.meets_deadline = per_sample.value * *request.samples <= *request.deadline;
  }
  if (const std::optional<double> hourly = hourly_price(request, platform, outlay.gpus)) {
    const Estimate of_one = per_sample.times(*hourly / seconds_per_hour);
    outlay.price = request.platform.price.value_or(*hourly / outlay.paid_gpus);
    outlay.cost_per_million_samples = of_one.times(1e6);
    if (!detail.plan) outlay.cost_per_image = of_one;
    if (request.samples) outlay.cost = of_one.times(*request.samples);
  }
  return outlay;
}

}  // namespace bubblesim::inline result
