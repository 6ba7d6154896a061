#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/names.hpp"
#include "sim/platform/gpu_profile.hpp"

namespace bubblesim {

struct Topology;

struct Gpu {
  std::string host;  ///< Its id in the XML.
  int node = 0;      ///< Index into `Platform::nodes`.
  int type = 0;      ///< Index into `Platform::types`.
  /// Ids of the links into its host memory, from its `to_host` prop. They are looked up only when a copy needs them.
  std::vector<std::string> to_host;
  int to_host_line = 0;
  std::optional<double> price;  ///< Of an hour, in the user's currency.
};

/// A what-if: every link whose id matches `glob` gets `rate`.
struct LinkOverride {
  std::string glob;
  double rate = 0;
  Place place;
};

/// How collectives run: by the algorithm that NCCL would pick and with its overheads, or on an ideal ring.
enum class CollectiveModel : std::uint8_t { nccl, ring };
constexpr std::array<Named<CollectiveModel>, 2> collective_models{
    {{"nccl", CollectiveModel::nccl}, {"ring", CollectiveModel::ring}}};

/// A cluster's GPUs, and the XML from which the engine takes its links and routes.
struct Platform {
  std::string name;       ///< The preset's name or the file's path.
  std::vector<Gpu> gpus;  ///< In file order.
  std::vector<std::string> nodes;
  /// One per distinct combination of profile, speed and memory, with the hosts' own speed and memory filled in.
  std::vector<GpuProfile> types;
  std::string xml;                           ///< Checked, and in the form that SimGrid accepts.
  std::vector<LinkOverride> link_overrides;  ///< Applied in order.
  std::vector<std::string> notes;            ///< Warnings: the file's own, and what it says that is ignored.
  std::shared_ptr<const Topology> topology;
  CollectiveModel collectives = CollectiveModel::nccl;
  /// Ids, without _UP or _DOWN, of the links whose rate the XML marks as a default estimate. Such a link may lie on no
  /// route, and `link_overrides` may give it a rate.
  std::vector<std::string> estimated_links;
  std::vector<std::optional<double>> left_out_prices;  ///< One for each GPU of the cluster that is not in `gpus`.

  int gpu_count() const { return static_cast<int>(gpus.size()); }
  const GpuProfile& profile(int gpu) const { return types[gpus[gpu].type]; }
  /// Throws InputError, with the line and a remedy, if there is no route between two different GPUs. SimGrid may
  /// crash on such a pair, or give half a route.
  void check_route(int from, int to) const;
};

/// Checks SimGrid platform XML, and throws InputError for anything that SimGrid would abort on or get wrong.
/// A GPU without any route is refused here; single missing routes are left to `check_route`.
Platform parse_platform(const std::string& text, const std::string& file);

/// A preset, or the file at that path.
Platform load_platform(const std::string& name_or_path, const Place& place = {});

/// The presets.
std::vector<std::string> platform_names();

}  // namespace bubblesim
