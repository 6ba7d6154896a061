#include "study/request/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "study/request/groups.hpp"

namespace bubblesim::inline request {
namespace {

/// The generator blames a flag, whose value may have come from a study, a plan or an override.
std::string generated_xml(const Request& request) {
  const platform::ClusterSpec cluster = requested_cluster(request);
  try {
    return platform::generate_platform(cluster);
  } catch (const InputError& error) {
    const std::string message = error.what();
    for (const Option& option : cluster_options()) {
      const std::string blamed = "--" + option.name + ": ";
      if (!message.starts_with(blamed)) continue;
      Place place = request.place(option.name);
      if (!request.has(option.name) && !request.place("gpu").file.empty())
        place = {request.place("gpu").file, request.place("gpu").line, option.name};
      throw InputError(place, message.substr(blamed.size()));
    }
    throw;
  }
}

}  // namespace

bool describes_cluster(const std::string& option) { return find_option(cluster_groups(), option) != nullptr; }

bool has_cluster_options(const Options& options) {
  return std::ranges::any_of(options, describes_cluster, &Given::name);
}

void check_platform_choice(const Request& request) {
  const auto first = std::ranges::find_if(cluster_options(), [&](const Option& one) { return request.has(one.name); });
  if (first == cluster_options().end()) return;
  const Place place = request.place(first->name);
  if (const auto& source = request.platform.source) {
    const std::string& file = request.place("platform").file;
    const std::string other =
        fmt::format("--platform {}{}", *source, file.empty() || file == place.file ? "" : " of " + file);
    if (first->name == "gpu") throw InputError(place, fmt::format("contradicts {}; give one of the two", other));
    throw InputError(place, fmt::format("contradicts {}, which is a whole cluster; {}describe one with --gpu instead",
                                        other, first->name.ends_with("-rate") ? "change a rate with --link, or " : ""));
  }
  if (!request.has("gpu") && request.platform.cluster.gpu.empty())
    throw InputError(place, "describes a cluster whose GPU is not named; add --gpu ('bubblesim platform' lists them)");
}

void drop_overridden_platform(Request& request, const Options& overrides) {
  if (overrides.has("gpu") && !has_cluster_options(request.given)) {
    request.given.erase("platform");
    request.platform.source.reset();
  } else if (overrides.has("platform") && !request.has("platform")) {
    for (const Option& option : cluster_options()) request.given.erase(option.name);
    request.platform.cluster = {};
  }
}

platform::ClusterSpec requested_cluster(const Request& request) {
  const platform::ClusterSpec& cluster = request.platform.cluster;
  if (cluster.nodes == 1 && cluster.oversubscription != 1)
    throw InputError(request.place("oversubscription"), "one node has no network; give --nodes, or drop this");
  if (cluster.nodes_per_switch && !request.has("oversubscription"))
    throw InputError(request.place("nodes-per-switch"), "switches limit nothing without --oversubscription; add it");
  return cluster;
}

Platform cluster_platform(const Request& request) {
  Platform platform = parse_platform(generated_xml(request), cluster_name(request));
  // The XML names a profile's file by its whole path, on which no result should depend.
  for (GpuProfile& type : platform.types) {
    if (std::filesystem::path(type.name).is_absolute()) type.name = request.platform.cluster.gpu;
  }
  return platform;
}

std::string bit_rate_text(double rate) {
  const double bits = 8 * rate;
  return bits < 1e9 ? fmt::format("{:.4g} Mb/s", bits / 1e6) : fmt::format("{:.5g} Gb/s", bits / 1e9);
}

std::string cluster_name(const Request& request) {
  const platform::ClusterSpec& cluster = request.platform.cluster;
  std::string name = fmt::format("{} × {} {}", cluster.nodes, cluster.gpus_per_node, cluster.gpu);
  if (cluster.nodes > 1) {
    name += fmt::format(", {} of {}", counted(cluster.nics.value_or(1), "NIC"),
                        bit_rate_text(cluster.nic_rate.value_or(platform::usual_nic_rate)));
  }
  constexpr std::string_view said[] = {"gpu", "nodes", "gpus-per-node", "nics", "nic-rate"};
  for (const Option& option : cluster_options()) {
    if (request.has(option.name) && std::ranges::count(said, option.name) == 0)
      name += fmt::format(", {} {}", option.name, request.given.required(option.name));
  }
  return name;
}

}  // namespace bubblesim::inline request
