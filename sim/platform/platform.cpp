#include "sim/platform/platform.hpp"

#include <fmt/core.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <filesystem>
#include <map>
#include <tuple>

#include "sim/core/files.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/network.hpp"
#include "sim/platform/profile_file.hpp"
#include "sim/platform/xml_schema.hpp"
#include "sim/platform/zone_reader.hpp"

namespace bubblesim {
namespace {

Place prop_place(const platform::XmlElement& prop, const std::string& file) {
  return {file, prop.line, "<prop> " + prop["id"]};
}

double memory_of_host(const platform::HostSource& host, const platform::ProfileFile& profile, const std::string& file) {
  if (host.memory == nullptr) {
    if (profile.profile.memory_bytes > 0) return profile.profile.memory_bytes;
    throw InputError(host.declaration->place(file),
                     fmt::format(R"({} has no memory; add <prop id="memory" value="80GiB"/>, or name a profile with )"
                                 R"(<prop id="gpu" value="a100"/>, here or in the zone)",
                                 in_quotes((*host.declaration)["id"])));
  }
  const Place place = prop_place(*host.memory, file);
  const double bytes = parse_bytes((*host.memory)["value"], place);
  if (bytes < 1) throw InputError(place, "the memory is zero; write it like 80GiB");
  return bytes;
}

void assign_types(const platform::Zones& zones, Platform& platform) {
  const std::string& file = platform.name;
  const std::string folder = std::filesystem::path(file).parent_path().string();
  std::map<std::string, platform::ProfileFile> profiles;
  std::map<std::tuple<std::string, double, double>, int> type_of;
  for (std::size_t gpu = 0; gpu < zones.hosts.size(); ++gpu) {
    const platform::HostSource& host = zones.hosts[gpu];
    const std::string name = host.gpu == nullptr ? "generic" : (*host.gpu)["value"];
    if (!profiles.contains(name)) {
      profiles[name] =
          platform::load_profile(name, host.gpu == nullptr ? Place{} : prop_place(*host.gpu, file), folder);
    }
    const platform::ProfileFile& profile = profiles.at(name);
    const double speed = parse_flops((*host.declaration)["speed"], {});
    const double memory = memory_of_host(host, profile, file);
    const auto [type, added] = type_of.try_emplace({profile.profile.name, speed, memory}, platform.types.size());
    if (added) platform.types.push_back(profile.for_host(speed, memory));
    platform.gpus[gpu].type = type->second;
  }
}

/// Each point's component, where bypass routes join hosts.
std::vector<int> bypass_components(const Topology& topology) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> joined(topology.points.size());
  const auto is_host = [&](int point) { return topology.points[point].kind == Topology::Kind::host; };
  for (const auto& [ends, hop] : topology.bypasses) {
    if (is_host(ends.first) && is_host(ends.second)) boost::add_edge(ends.first, ends.second, joined);
  }
  std::vector<int> components(topology.points.size());
  boost::connected_components(joined, components.data());
  return components;
}

void assign_nodes(const platform::Zones& zones, Platform& platform) {
  const Topology& topology = zones.topology;
  const std::vector<int> components = bypass_components(topology);
  std::map<int, std::string> first_host;
  std::map<std::string, int> index_of;
  for (std::size_t gpu = 0; gpu < zones.hosts.size(); ++gpu) {
    const platform::HostSource& host = zones.hosts[gpu];
    const int point = topology.hosts[gpu];
    const Topology::Point& zone = topology.points[topology.points[point].zone];
    std::string name = first_host.try_emplace(components[point], topology.points[point].name).first->second;
    if (host.node != nullptr) {
      name = (*host.node)["value"];
      if (name.empty()) throw InputError(prop_place(*host.node, platform.name), "this is empty; give a name");
    } else if (host.declaration->name != "host") {
      name = (*host.declaration)["id"];
    } else if (zone.zone >= 0 && zone.routing != Topology::Routing::star) {
      name = zone.name;
    }
    const auto [node, added] = index_of.try_emplace(name, platform.nodes.size());
    if (added) platform.nodes.push_back(name);
    platform.gpus[gpu].node = node->second;
  }
}

void assign_host_links(const platform::Zones& zones, Platform& platform) {
  for (std::size_t gpu = 0; gpu < zones.hosts.size(); ++gpu) {
    const platform::XmlElement* prop = zones.hosts[gpu].to_host;
    if (prop == nullptr) continue;
    platform.gpus[gpu].to_host = split((*prop)["value"], " ,\t\n");
    std::erase(platform.gpus[gpu].to_host, "");
    platform.gpus[gpu].to_host_line = prop->line;
  }
}

/// Other tools have props of this name too, so one that is no price is only worth a warning.
void assign_prices(const platform::Zones& zones, Platform& platform) {
  for (std::size_t gpu = 0; gpu < zones.hosts.size(); ++gpu) {
    const platform::XmlElement* prop = zones.hosts[gpu].price;
    if (prop == nullptr) continue;
    try {
      platform.gpus[gpu].price = parse_price((*prop)["value"], prop_place(*prop, platform.name));
    } catch (const InputError& error) {
      platform.notes.push_back(std::string(error.what()) + ". The file's prices are ignored.");
      for (Gpu& priced : platform.gpus) priced.price.reset();
      return;
    }
  }
}

/// Other missing routes matter only to a plan that uses them.
void refuse_isolated_gpus(const Topology& topology) {
  const int count = static_cast<int>(topology.hosts.size());
  for (int gpu = 0; gpu < count && count > 1; ++gpu) {
    const auto joined = [&](int other) {
      return platform::has_route(topology, gpu, other) || platform::has_route(topology, other, gpu);
    };
    bool found = gpu > 0 && joined(gpu - 1);
    for (int step = 1; step < count && !found; ++step) found = joined((gpu + step) % count);
    if (!found) platform::require_route(topology, gpu == 0 ? 1 : 0, gpu);
  }
}

}  // namespace

void Platform::check_route(int from, int to) const {
  if (topology && from != host_memory && to != host_memory) platform::require_route(*topology, from, to);
}

Platform parse_platform(const std::string& text, const std::string& file) {
  platform::XmlElement root = platform::parse_xml(decode_text(text, file), file);
  Platform platform{.name = file};
  platform.notes = platform::normalise_platform_xml(root, file);
  platform::Zones zones = platform::read_zones(root, file);
  if (zones.hosts.empty()) {
    throw InputError(root.children.front().place(file), "there are no GPUs; add a <host> for each, or a <cluster>");
  }
  for (const int point : zones.topology.hosts) platform.gpus.push_back({zones.topology.points[point].name});
  assign_types(zones, platform);
  assign_nodes(zones, platform);
  assign_host_links(zones, platform);
  assign_prices(zones, platform);
  refuse_isolated_gpus(zones.topology);
  platform.notes.insert(platform.notes.end(), zones.warnings.begin(), zones.warnings.end());
  platform.estimated_links = std::move(zones.estimated_links);
  platform.topology = std::make_shared<const Topology>(std::move(zones.topology));
  for (auto& [element, replacement] : zones.replacements) *element = std::move(replacement);
  platform::prepare_for_simgrid(root);
  platform.xml = platform::simgrid_xml(root);
  return platform;
}

Platform load_platform(const std::string& name_or_path, const Place& place) {
  if (const auto text = preset_text("platforms", name_or_path, ".xml")) {
    return parse_platform(std::string(*text), name_or_path);
  }
  std::error_code ignored;
  if (name_or_path.find_first_of("/.") == std::string::npos && !std::filesystem::exists(name_or_path, ignored)) {
    throw InputError(place, unknown_name("platform", name_or_path, platform_names()) + ", or an XML file's path");
  }
  return parse_platform(read_text(name_or_path), name_or_path);
}

std::vector<std::string> platform_names() { return preset_names("platforms", ".xml"); }

}  // namespace bubblesim
