#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/yaml.hpp"
#include "sim/platform/gpu_profile.hpp"

/// The constants of the cost model: their keys in profiles and stacks, and what a fit may do with them (docs/costs.md).
namespace bubblesim::platform {

/// The measurements that a constant is fitted to.
enum class FittedTo : std::uint8_t { nothing, kernels, collectives, runs };

/// What is known of a constant before a fit.
struct Prior {
  double least = 0, estimate = 0, most = 0;  ///< Its physical range, and where a fit from scratch starts.
  double spread = 0;                         ///< How far its logarithm may well be off.
  double between_gpus = 0;                   ///< How far that may differ from one GPU type to the next.
  /// On its effect, when a fit chooses among constants that act alike. A general one carries better to other models.
  double preference = 1;
};

enum class Dimension : std::uint8_t { number, time, rate };

struct Constant {
  std::string_view name;
  double& (*of)(GpuProfile&);
  Dimension dimension = Dimension::number;
  double least = 0, most = 0;  ///< That a file may give.
  FittedTo fitted_to = FittedTo::nothing;
  Prior prior;
  /// Undoes what would otherwise scale or replace a value that a file gives outright. May be null.
  void (*make_room)(GpuProfile&) = nullptr;

  double in(GpuProfile profile) const { return of(profile); }
  /// To three digits, as a file has it: "21.5 us".
  std::string text(double value) const;
  double parse(std::string_view written, const Place& place) const;
};

const std::vector<Constant>& constants();

struct ConstantValue {
  const Constant* constant = nullptr;
  double value = 0;
};
using ConstantValues = std::vector<ConstantValue>;

/// The constants among the keys of `map`, in the order of `constants()`. Throws InputError for one out of range.
ConstantValues read_constants(const Yaml& map);
void set_constants(const ConstantValues& values, GpuProfile& profile);
/// Likewise, but an efficiency then holds as it is given: what earlier stacks added to its kernels is taken back.
void impose_constants(const ConstantValues& values, GpuProfile& profile);

/// Throws InputError, at `place`, unless `number` is from `least` to `most`.
double within(double number, double least, double most, std::string_view written, const Place& place);
double number_within(const Yaml& value, double least, double most);

}  // namespace bubblesim::platform
