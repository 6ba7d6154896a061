#include "sim/platform/cluster_tag.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::platform {
namespace {

/// `topo_parameters`: lists of numbers, between semicolons.
using ShapeLists = std::vector<std::vector<double>>;

struct ShapeSize {
  double hosts = 1;
  double parts = 0;
};

ShapeLists read_shape(XmlElement& cluster, const Place& place) {
  ShapeLists lists;
  std::vector<std::string> written;
  for (const std::string& list : split(cluster["topo_parameters"], ";")) {
    std::vector<std::string> numbers = split(list, ",");
    lists.emplace_back();
    for (std::string& number : numbers) {
      const std::int64_t value = parse_integer(number, 1, limits::gpus, place);
      lists.back().push_back(static_cast<double>(value));
      number = std::to_string(value);
    }
    written.push_back(join(numbers, ","));
  }
  cluster.set("topo_parameters", join(written, ";"));
  return lists;
}

ShapeSize torus_size(const ShapeLists& lists, const Place& place) {
  if (lists.size() != 1) throw InputError(place, "a torus needs its size in each dimension, such as 4,4,2");
  ShapeSize size;
  for (const double length : lists[0]) size.hosts *= length;
  size.parts = size.hosts * static_cast<double>(lists[0].size());
  return size;
}

ShapeSize fat_tree_size(const ShapeLists& lists, const Place& place) {
  const auto per_level = [&](const std::vector<double>& list) { return std::ssize(list) == lists[0][0]; };
  if (lists.size() != 4 || lists[0].size() != 1 || !std::all_of(lists.begin() + 1, lists.end(), per_level)) {
    throw InputError(place, "a fat tree needs levels;children;parents;links, per level, such as 2;4,4;1,2;1,2");
  }
  ShapeSize size;
  for (const double children : lists[1]) size.hosts *= children;
  double below = size.hosts;
  for (std::size_t level = 0; level < lists[1].size(); ++level) {
    const double above = below / lists[1][level] * lists[2][level];
    // SimGrid compares every member of a level with every one above; a hundred comparisons cost about a link.
    size.parts += below * lists[2][level] * lists[3][level] + above + below * above / 100;
    below = above;
  }
  return size;
}

ShapeSize dragonfly_size(const ShapeLists& lists, const Place& place) {
  if (lists.size() != 4 || lists[0].size() != 2 || lists[1].size() != 2 || lists[2].size() != 2 ||
      lists[3].size() != 1) {
    throw InputError(place, "a dragonfly needs groups,links;chassis,links;routers,links;hosts, such as 3,4;4,3;5,1;2");
  }
  const double groups = lists[0][0];
  const double chassis = lists[1][0];
  const double routers = lists[2][0];
  if (groups > routers) {
    throw InputError(place, "SimGrid cannot route more groups than a chassis has routers; use fewer groups");
  }
  const double all_routers = groups * chassis * routers;
  return {all_routers * lists[3][0], all_routers * (lists[3][0] + routers + chassis) + groups * groups};
}

}  // namespace

std::vector<int> expand_radical(XmlElement& cluster, int room, const std::string& file) {
  constexpr int largest_number = 1'000'000'000;
  const Place place = cluster.place(file, "radical");
  std::vector<int> numbers;
  std::vector<std::string> written;
  for (const std::string& range : split(cluster["radical"], ",")) {
    const std::vector<std::string> ends = split(range, "-");
    if (ends.empty() || ends.size() > 2 || ends.front().empty() || ends.back().empty()) {
      throw InputError(place, fmt::format("{} is not a number or a range; write it like 0-7", in_quotes(range)));
    }
    const auto first = static_cast<int>(parse_integer(ends.front(), 0, largest_number, place));
    const auto last = static_cast<int>(parse_integer(ends.back(), 0, largest_number, place));
    if (last < first) throw InputError(place, fmt::format("{} runs backwards; write it like 0-7", in_quotes(range)));
    if (last - first >= room - std::ssize(numbers)) {
      throw InputError(place, fmt::format("this passes the limit of {} GPUs; list fewer", limits::gpus));
    }
    for (int number = first; number <= last; ++number) numbers.push_back(number);
    written.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  cluster.set("radical", join(written, ","));
  return numbers;
}

bool is_flat(const XmlElement& cluster) { return !cluster.has("topology") || cluster["topology"] == "FLAT"; }

std::string router_of(const XmlElement& cluster) {
  return cluster.has("router_id") ? cluster["router_id"]
                                  : cluster["prefix"] + cluster["id"] + "_router" + cluster["suffix"];
}

std::string host_of(const XmlElement& cluster, int number) {
  return cluster["prefix"] + std::to_string(number) + cluster["suffix"];
}

std::string link_of(const XmlElement& cluster, int number) { return fmt::format("{}_link_{}", cluster["id"], number); }

XmlElement fatpipe_zone(const XmlElement& cluster, const std::vector<int>& numbers) {
  XmlElement zone{"zone", cluster.line, {{"id", cluster["id"]}, {"routing", "Cluster"}}};
  const auto add = [&](const char* name, std::vector<XmlAttribute> attributes) {
    zone.children.push_back({name, cluster.line, std::move(attributes)});
  };
  add("router", {{"id", router_of(cluster)}});
  if (cluster.has("bb_bw")) {
    add("backbone", {{"id", cluster["id"] + "_backbone"},
                     {"bandwidth", cluster["bb_bw"]},
                     {"latency", cluster.has("bb_lat") ? cluster["bb_lat"] : "0s"}});
  }
  for (const int number : numbers) {
    const std::string host = host_of(cluster, number);
    const std::string link = link_of(cluster, number);
    add("host", {{"id", host}, {"speed", cluster["speed"]}});
    add("link",
        {{"id", link}, {"bandwidth", cluster["bw"]}, {"latency", cluster["lat"]}, {"sharing_policy", "FATPIPE"}});
    add("host_link", {{"id", host}, {"up", link}, {"down", link}});
  }
  return zone;
}

double check_cluster_shape(XmlElement& cluster, int hosts, const std::string& file) {
  if (is_flat(cluster)) {
    if (cluster["sharing_policy"] == "FATPIPE" &&
        (cluster.has("limiter_link") || cluster["bb_sharing_policy"] == "FATPIPE")) {
      throw InputError(
          cluster.place(file, "sharing_policy"),
          "SimGrid has no FATPIPE cluster with a limiter or a FATPIPE backbone; write <link>s and <route>s");
    }
    if (!cluster.has("bb_bw") && cluster.has("bb_lat") && cluster["bb_lat"] != "0s") {
      throw InputError(cluster.place(file, "bb_lat"), "the backbone has no rate; add bb_bw, or remove bb_lat");
    }
    return 2.0 * hosts + 1;
  }
  if (cluster.has("bb_bw")) {
    throw InputError(cluster.place(file, "bb_bw"), "only a flat cluster has a backbone; remove this or the topology");
  }
  const Place place = cluster.place(file, "topo_parameters");
  if (cluster["topo_parameters"].empty()) throw InputError(place, "this topology needs its sizes; add them");
  const ShapeLists lists = read_shape(cluster, place);
  const ShapeSize size = cluster["topology"] == "TORUS"      ? torus_size(lists, place)
                         : cluster["topology"] == "FAT_TREE" ? fat_tree_size(lists, place)
                                                             : dragonfly_size(lists, place);
  if (size.hosts != hosts) {
    throw InputError(
        place, fmt::format("this has room for {} hosts but the radical lists {}; make them agree", size.hosts, hosts));
  }
  return size.parts + hosts;
}

}  // namespace bubblesim::platform
