#include "cli/output/platform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "cli/output/terminal.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/profile_file.hpp"

namespace bubblesim::output {
namespace {

std::string short_section(Table table) {
  constexpr std::size_t most_rows = 24;
  if (table.rows.size() <= most_rows) return table.section();
  const std::size_t more = table.rows.size() - most_rows;
  table.rows.resize(most_rows);
  return table.section() + fmt::format("and {} more; --json has all\n", more);
}

bool same_node(const Platform& platform, const GpuPair& pair) {
  return platform.gpus[pair.first].node == platform.gpus[pair.second].node;
}

std::vector<std::string> link_ids(const Network& network, const Route& route) {
  return transformed(route.links, [&](int link) { return network.links()[link].id; });
}

std::string gpu_section(const Platform& platform) {
  std::vector<int> counts(platform.types.size());
  for (const Gpu& gpu : platform.gpus) ++counts[gpu.type];
  Table table({{"profile", flush_left}, {"GPUs"}, {"16-bit peak"}, {"memory"}, {"memory bandwidth"}});
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const GpuProfile& type = platform.types[i];
    table.add({type.name, std::to_string(counts[i]), format_flops(type.peak_flops) + "/s",
               format_memory(type.memory_bytes), format_rate(type.memory_bandwidth)});
  }
  return short_section(table);
}

/// Neighbouring nodes of one size and kind share a row.
std::string node_section(const Platform& platform) {
  std::vector<std::vector<int>> members(platform.nodes.size());
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) members[platform.gpus[gpu].node].push_back(gpu);
  const auto type_of = [&](int gpu) { return platform.gpus[gpu].type; };
  const auto span = [](const std::string& first, const std::string& last) {
    return first == last ? first : first + " to " + last;
  };
  Table table({{"nodes", flush_left}, {"GPUs each"}, {"hosts", flush_left}});
  for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
    while (end < members.size() && std::ranges::equal(members[first], members[end], {}, type_of, type_of)) ++end;
    table.add({span(platform.nodes[first], platform.nodes[end - 1]), std::to_string(members[first].size()),
               span(platform.gpus[members[first].front()].host, platform.gpus[members[end - 1].back()].host)});
  }
  return short_section(table);
}

/// `id` with a star for each number.
std::string starred(std::string_view id) {
  std::string glob;
  for (const char c : id) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !glob.ends_with('*')) glob += digit ? '*' : c;
  }
  return glob;
}

/// Links that differ only in their numbers share a row.
std::string link_section(const Network& network) {
  struct Kind {
    std::string_view first_id;
    int count = 0;
  };
  std::map<std::tuple<std::string, double, double, std::string>, Kind> kinds;
  for (const Link& link : network.links()) {
    std::string_view id = link.id;
    const bool half = id.ends_with("_UP") || id.ends_with("_DOWN");
    if (half) id = id.substr(0, id.rfind('_'));
    const char* sharing = !link.shared ? "per flow" : half ? "per direction" : "in all";
    Kind& kind = kinds.try_emplace({starred(id), link.rate, link.latency, sharing}, Kind{id}).first->second;
    kind.count += half ? 1 : 2;
  }
  Table table({{"links", flush_left}, {"count"}, {"latency"}, {"rate"}, {"", flush_left}});
  for (const auto& [key, kind] : kinds) {
    const auto& [glob, rate, latency, sharing] = key;
    const int count = (kind.count + 1) / 2;
    table.add({count == 1 ? std::string(kind.first_id) : glob, std::to_string(count), format_seconds(latency),
               format_rate(rate), sharing});
  }
  return short_section(table);
}

std::string route_section(const Platform& platform, Network& network, const std::vector<GpuPair>& pairs) {
  Table table(
      {{"route", flush_left}, {"node", flush_left}, {"latency"}, {"rate"}, {"100 MB alone"}, {"links", flush_left}});
  for (const GpuPair& pair : pairs) {
    const Route& route = network.route(pair.first, pair.second);
    table.add({platform.gpus[pair.first].host + " to " + platform.gpus[pair.second].host,
               same_node(platform, pair) ? "same" : "other", format_seconds(route.latency), format_rate(route.rate),
               format_seconds(route.seconds(100e6)), join(link_ids(network, route), " ")});
  }
  return short_section(table);
}

/// A preset opens with a comment whose first line describes it.
std::string preset_description(const std::string& name) {
  constexpr std::string_view opening = "<!--";
  std::string_view text = preset_text("platforms", name, ".xml").value_or("");
  text.remove_prefix(text.find(opening) + opening.size());
  return std::string(trim(text.substr(0, text.find(".\n"))));
}

Json profile_json(const GpuProfile& profile) {
  const auto known = [](double value) { return value > 0 ? json_number(value) : Json(); };
  return {{"profile", profile.name},
          {"peak_flops", known(profile.peak_flops)},
          {"memory_bytes", known(profile.memory_bytes)},
          {"memory_bytes_per_second", known(profile.memory_bandwidth)}};
}

}  // namespace

std::vector<GpuPair> typical_routes(const Platform& platform, Network& network) {
  constexpr int most_tried_in_full = 128;
  constexpr int first_tried = 16;
  const int count = platform.gpu_count();
  std::map<std::tuple<bool, double, double>, GpuPair> kinds;
  const auto look_at = [&](int from, int to) {
    if (from == to) return;
    platform.check_route(from, to);
    const Route& route = network.route(from, to);
    kinds.try_emplace({!same_node(platform, {from, to}), -route.rate, route.latency}, from, to);
  };
  const int in_full = count <= most_tried_in_full ? count : first_tried;
  for (int from = 0; from < in_full; ++from) {
    for (int to = 0; to < in_full; ++to) look_at(from, to);
  }
  for (int i = 1; i <= most_tried_in_full; ++i) look_at(0, i * (count - 1) / most_tried_in_full);
  return transformed(kinds, [](const auto& kind) { return kind.second; });
}

std::string platform_text(const Platform& platform, Network& network, const std::vector<GpuPair>& pairs) {
  return fmt::format("{}: {} in {}\n", printable(platform.name), counted(platform.gpu_count(), "GPU"),
                     counted(std::ssize(platform.nodes), "node")) +
         gpu_section(platform) + node_section(platform) + link_section(network) +
         route_section(platform, network, pairs);
}

Json platform_json(const Platform& platform, Network& network, const std::vector<GpuPair>& pairs) {
  Json gpus = Json::array();
  for (const Gpu& gpu : platform.gpus) {
    Json entry{{"host", gpu.host}, {"node", platform.nodes[gpu.node]}};
    entry.update(profile_json(platform.types[gpu.type]));
    if (gpu.price) entry["price"] = *gpu.price;
    gpus.push_back(std::move(entry));
  }
  Json links = Json::array();
  for (const Link& link : network.links()) {
    links.push_back({{"id", link.id},
                     {"bytes_per_second", json_number(link.rate)},
                     {"latency_seconds", link.latency},
                     {"shared", link.shared}});
  }
  Json routes = Json::array();
  for (const GpuPair& pair : pairs) {
    const Route& route = network.route(pair.first, pair.second);
    routes.push_back({{"from", platform.gpus[pair.first].host},
                      {"to", platform.gpus[pair.second].host},
                      {"same_node", same_node(platform, pair)},
                      {"bytes_per_second", json_number(route.rate)},
                      {"latency_seconds", route.latency},
                      {"links", link_ids(network, route)}});
  }
  return {{"format", 1},  {"name", platform.name}, {"nodes", platform.nodes},
          {"gpus", gpus}, {"links", links},        {"routes", routes}};
}

std::string platform_list_text() {
  Table platforms({{"platform", flush_left}, {"", flush_left}});
  for (const std::string& name : platform_names()) platforms.add({name, preset_description(name)});
  Table profiles({{"GPU profile", flush_left}, {"16-bit peak"}, {"memory"}, {"memory bandwidth"}, {"", flush_left}});
  for (const std::string& name : platform::profile_names()) {
    const platform::ProfileFile file = platform::load_profile(name);
    const GpuProfile& gpu = file.profile;
    if (gpu.peak_flops == 0) {
      profiles.add({name, "", "", "", file.description});
    } else {
      profiles.add({name, format_flops(gpu.peak_flops) + "/s", format_memory(gpu.memory_bytes),
                    format_rate(gpu.memory_bandwidth), file.description});
    }
  }
  return platforms.text() + "\n" + profiles.text();
}

Json platform_list_json() {
  Json platforms = Json::array();
  for (const std::string& name : platform_names()) {
    platforms.push_back({{"name", name}, {"description", preset_description(name)}});
  }
  Json profiles = Json::array();
  for (const std::string& name : platform::profile_names()) {
    const platform::ProfileFile file = platform::load_profile(name);
    profiles.push_back(profile_json(file.profile));
    profiles.back()["description"] = file.description;
  }
  return {{"format", 1}, {"platforms", platforms}, {"profiles", profiles}};
}

}  // namespace bubblesim::output
