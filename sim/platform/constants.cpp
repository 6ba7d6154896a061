#include "sim/platform/constants.hpp"

#include <fmt/core.h>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::platform {
namespace {

template <auto field>
double& member(GpuProfile& gpu) {
  return gpu.*field;
}

template <auto part, auto field>
double& nested(GpuProfile& gpu) {
  return gpu.*part.*field;
}

/// Moves the factor on all kernels to the kinds that are not products.
void spare_products(GpuProfile& gpu) {
  SoftwareConstants& software = gpu.software;
  for (double* factor : {&software.pointwise_factor, &software.convolution_factor, &software.attention_factor})
    *factor *= software.kernel_factor;
  software.kernel_factor = 1;
}

void ask_for_runtime(GpuProfile& gpu) { gpu.software.runtime_asked_for = true; }

}  // namespace

const std::vector<Constant>& constants() {
  using G = GpuProfile;
  using K = KernelConstants;
  using S = SoftwareConstants;
  using C = CollectiveConstants;
  using enum Dimension;
  using enum FittedTo;
  static const std::vector<Constant> table{
      {"matmul_efficiency",
       member<&G::matmul_efficiency>,
       number,
       0.001,
       1,
       kernels,
       {0.4, 0.75, 0.98, 0.3},
       spare_products},
      {"fp8_efficiency", nested<&G::kernels, &K::fp8_efficiency>, number, 0.001, 1, kernels, {0.3, 0.7, 0.98, 0.3}},
      {"memory_efficiency",
       member<&G::memory_efficiency>,
       number,
       0.001,
       1,
       kernels,
       {0.5, 0.8, 0.98, 0.2},
       [](G& gpu) { gpu.software.pointwise_factor = 1 / gpu.software.kernel_factor; }},
      {"kernel_time", member<&G::kernel_seconds>, time, 0, 1, kernels, {1e-6, 2.5e-6, 10e-6, 0.5}},
      {"idle_tiles",
       member<&G::idle_tiles>,
       number,
       0,
       10'000,
       kernels,
       {2, 30, 200, 0.8},
       [](G& gpu) { gpu.kernels.attention_idle_tiles = -1; }},
      {"start_depth", nested<&G::kernels, &K::start_depth>, number, 0, 10'000, kernels, {10, 150, 500, 0.8}},
      {"boost", nested<&G::kernels, &K::boost>, number, 0, 0.9, kernels, {0.005, 0.1, 0.35, 1}},
      {"attention_efficiency",
       member<&G::attention_efficiency>,
       number,
       0.001,
       1,
       kernels,
       {0.2, 0.6, 0.9, 0.3},
       [](G& gpu) {
         gpu.software.attention_factor = 1 / gpu.software.kernel_factor;
         gpu.software.picks_flash2 = false;
       }},
      {"softmax_width", nested<&G::kernels, &K::softmax_width>, number, 0, 10'000, kernels, {1, 20, 128, 1}},
      {"start_keys", nested<&G::kernels, &K::start_keys>, number, 0, 10'000, kernels, {5, 150, 1000, 1}},
      {"diagonal_keys", nested<&G::kernels, &K::diagonal_keys>, number, 0, 10'000, kernels, {32, 200, 1200, 0.8}},
      {"causal_factor", nested<&G::kernels, &K::causal_factor>, number, 0.1, 10, kernels, {1, 1.05, 1.5, 0.1}},
      {"attention_idle_tiles",
       nested<&G::kernels, &K::attention_idle_tiles>,
       number,
       0,
       10'000,
       kernels,
       {2, 70, 300, 0.8}},
      {"attention_time", nested<&G::kernels, &K::attention_seconds>, time, 0, 1, kernels, {0.1e-6, 4e-6, 20e-6, 0.8}},
      {"scaling_efficiency",
       nested<&G::kernels, &K::scaling_efficiency>,
       number,
       0.001,
       10,
       kernels,
       {0.1, 0.6, 2, 0.8}},
      {"scaling_row_time", nested<&G::kernels, &K::scaling_row_seconds>, time, 0, 1, kernels, {1e-9, 6e-9, 30e-9, 0.8}},
      {"flash2_efficiency", nested<&G::kernels, &K::flash2_efficiency>, number, 0, 1, kernels, {0.1, 0.33, 0.9, 0.3}},
      {"convolution_efficiency",
       member<&G::convolution_efficiency>,
       number,
       0.001,
       1,
       nothing,
       {},
       [](G& gpu) { gpu.software.convolution_factor = 1 / gpu.software.kernel_factor; }},
      {"kernel_factor", nested<&G::software, &S::kernel_factor>, number, 0.1, 10, runs, {0.85, 1, 2, 0.15, 0.08, 2.5}},
      {"pointwise_factor", nested<&G::software, &S::pointwise_factor>, number, 0.1, 10, runs, {0.4, 1.2, 4, 0.3, 0.25}},
      {"convolution_factor",
       nested<&G::software, &S::convolution_factor>,
       number,
       0.1,
       10,
       runs,
       {0.8, 1.3, 3, 0.3, 0.2}},
      {"attention_factor", nested<&G::software, &S::attention_factor>, number, 0.1, 10, runs, {0.6, 1, 3, 0.25, 0.15}},
      {"backward_factor", member<&G::backward_factor>, number, 0.1, 10, runs, {0.6, 1.1, 2, 0.2, 0.05}},
      {"launch_time", member<&G::launch_seconds>, time, 0, 1, runs, {2e-6, 20e-6, 200e-6, 0.7, 0.2}},
      {"adapter_launches", nested<&G::software, &S::adapter_launches>, number, 0, 1000, runs, {1, 10, 60, 1, 0.1}},
      {"collective_launches",
       nested<&G::software, &S::collective_launches>,
       number,
       0,
       1000,
       runs,
       {0.5, 5, 40, 0.8, 0.2}},
      {"split_launches", nested<&G::software, &S::split_launches>, number, 0, 1000, runs, {0.1, 6, 30, 1, 0.1}},
      {"action_launches", nested<&G::software, &S::action_launches>, number, 0, 1000, nothing, {}, ask_for_runtime},
      {"message_launches", nested<&G::software, &S::message_launches>, number, 0, 1000, nothing, {}, ask_for_runtime},
      {"optimizer_passes", member<&G::optimizer_passes>, number, 0, 100, runs, {1, 2.5, 6, 0.5, 0.1}},
      {"overlap_slowdown", nested<&G::software, &S::overlap_slowdown>, number, 0, 1, runs, {0.01, 0.1, 1, 0.9, 0.3}},
      {"launch_factor", nested<&G::collectives, &C::launch_factor>, number, 0, 100, collectives, {0.3, 1, 4, 0.5}},
      {"hop_factor", nested<&G::collectives, &C::hop_factor>, number, 0, 100, collectives, {0.3, 1, 4, 0.5}},
      {"ll_efficiency",
       nested<&G::collectives, &C::ll_efficiency>,
       number,
       0.001,
       1,
       collectives,
       {0.2, 0.45, 0.5, 0.2}},
      {"switch_efficiency",
       nested<&G::collectives, &C::switch_efficiency>,
       number,
       0,
       1,
       collectives,
       {0.5, 0.8, 1, 0.1}},
      {"ramp_time", nested<&G::collectives, &C::ramp_seconds>, time, 0, 1, collectives, {0.3e-6, 3e-6, 30e-6, 1}},
      {"copy_rate", nested<&G::collectives, &C::copy_rate>, rate, 1, 1e30, collectives, {100e9, 800e9, 8000e9, 1}},
      {"all_to_all_time",
       nested<&G::collectives, &C::all_to_all_seconds>,
       time,
       0,
       1,
       collectives,
       {3e-6, 12e-6, 50e-6, 0.5}},
      {"decode_efficiency", member<&G::decode_efficiency>, number, 0.001, 1, nothing},
      {"network_efficiency", member<&G::network_efficiency>, number, 0.001, 1, nothing},
  };
  return table;
}

std::string Constant::text(double value) const {
  if (dimension == Dimension::number) return fmt::format("{:.4g}", std::stod(fmt::format("{:.3g}", value)));
  if (dimension == Dimension::time) return fmt::format("{:.3g} us", value * 1e6);
  return fmt::format("{:g} GB/s", std::stod(fmt::format("{:.3g}", value / 1e9)));
}

double Constant::parse(std::string_view written, const Place& place) const {
  const auto parser = dimension == Dimension::number ? parse_number
                      : dimension == Dimension::time ? parse_seconds
                                                     : parse_rate;
  return within(parser(written, place), least, most, written, place);
}

ConstantValues read_constants(const Yaml& map) {
  ConstantValues values;
  for (const Constant& constant : constants()) {
    if (const auto value = map.find(std::string(constant.name)))
      values.push_back({&constant, constant.parse(value->text(), value->place())});
  }
  return values;
}

void set_constants(const ConstantValues& values, GpuProfile& profile) {
  for (const auto& [constant, value] : values) constant->of(profile) = value;
}

void impose_constants(const ConstantValues& values, GpuProfile& profile) {
  for (const ConstantValue& given : values) {
    if (given.constant->make_room != nullptr) given.constant->make_room(profile);
  }
  set_constants(values, profile);
}

double within(double number, double least, double most, std::string_view written, const Place& place) {
  if (number >= least && number <= most) return number;
  throw InputError(place,
                   fmt::format("{} is out of range; give a value from {} to {}", in_quotes(written), least, most));
}

double number_within(const Yaml& value, double least, double most) {
  return within(value.as(parse_number), least, most, value.text(), value.place());
}

}  // namespace bubblesim::platform
