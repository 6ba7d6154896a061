#include "sim/platform/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <queue>
#include <unordered_map>

#include "sim/core/text.hpp"

namespace bubblesim::platform {
namespace {

/// Two points that `zone` fails to join.
struct RouteGap {
  int zone;
  int from;
  int to;
};

using Hops = std::vector<Topology::Hop>;

/// The zones around a point, innermost first.
std::vector<int> zones_around(const Topology& topology, int point) {
  std::vector<int> zones;
  for (int zone = topology.points[point].zone; zone >= 0; zone = topology.points[zone].zone) zones.push_back(zone);
  return zones;
}

/// The chain of routes with the fewest links between two members of a zone; empty if there is none.
Hops shortest_chain(const Topology& topology, int from, int to) {
  struct Arrival {
    std::int64_t links;
    int previous;
  };
  std::unordered_map<int, Arrival> best{{from, {0, from}}};
  using Entry = std::pair<std::int64_t, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  frontier.emplace(0, from);
  while (!frontier.empty()) {
    const auto [links, at] = frontier.top();
    frontier.pop();
    if (links > best.at(at).links) continue;
    const auto& hops = topology.points[at].hops;
    // Whether a chain exists matters more than which one: stopping here spares a visit to every member of a star.
    if (const auto last = hops.find(to); last != hops.end()) {
      Hops chain{last->second};
      for (int member = at; member != from; member = best.at(member).previous) {
        chain.push_back(topology.points[best.at(member).previous].hops.at(member));
      }
      std::ranges::reverse(chain);
      return chain;
    }
    for (const auto& [next, hop] : hops) {
      const Arrival arrival{links + hop.links, at};
      const auto [known, added] = best.try_emplace(next, arrival);
      if (!added && known->second.links <= arrival.links) continue;
      known->second = arrival;
      frontier.emplace(arrival.links, next);
    }
  }
  return {};
}

Hops hops_within(const Topology& topology, int zone, int from, int to) {
  const Topology::Point& source = topology.points[from];
  switch (topology.points[zone].routing) {
    case Topology::Routing::direct:
      return source.hops.contains(to) ? Hops{source.hops.at(to)} : Hops{};
    case Topology::Routing::shortest:
      return shortest_chain(topology, from, to);
    case Topology::Routing::star:
      return source.linked && topology.points[to].linked ? Hops{{from, to}} : Hops{};
    case Topology::Routing::none:
      break;
  }
  return {};
}

/// The bypass between zones that lies nearest to both ends.
Hops zone_bypass(const Topology& topology, const std::vector<int>& from_zones, const std::vector<int>& to_zones) {
  Hops found;
  std::size_t nearest = from_zones.size() + to_zones.size();
  for (std::size_t i = 0; i < from_zones.size(); ++i) {
    for (std::size_t j = 0; j < to_zones.size(); ++j) {
      const auto bypass = topology.bypasses.find({from_zones[i], to_zones[j]});
      if (bypass == topology.bypasses.end() || std::max(i, j) >= nearest) continue;
      nearest = std::max(i, j);
      found = {bypass->second};
    }
  }
  return found;
}

/// Follows SimGrid's descent through the zones. Each step of the recursion stays inside a deeper zone.
std::optional<RouteGap> route_gap(const Topology& topology, int from, int to) {
  if (from == to) return std::nullopt;
  int zone = topology.points[from].zone;
  if (zone == topology.points[to].zone) {
    if (topology.bypasses.contains({from, to}) || !hops_within(topology, zone, from, to).empty()) return std::nullopt;
    return RouteGap{zone, from, to};
  }
  std::vector<int> from_zones = zones_around(topology, from);
  std::vector<int> to_zones = zones_around(topology, to);
  while (from_zones.back() == to_zones.back()) {
    zone = from_zones.back();
    from_zones.pop_back();
    to_zones.pop_back();
  }
  Hops hops = zone_bypass(topology, from_zones, to_zones);
  if (hops.empty()) hops = hops_within(topology, zone, from_zones.back(), to_zones.back());
  if (hops.empty()) return RouteGap{zone, from_zones.back(), to_zones.back()};
  int at = from;
  for (const Topology::Hop& hop : hops) {
    if (const auto gap = route_gap(topology, at, hop.from_gateway)) return gap;
    at = hop.to_gateway;
  }
  return route_gap(topology, at, to);
}

std::string gap_remedy(const Topology& topology, const RouteGap& gap) {
  const Topology::Point& from = topology.points[gap.from];
  const Topology::Point& to = topology.points[gap.to];
  const bool zones = from.kind == Topology::Kind::zone;
  switch (topology.points[gap.zone].routing) {
    case Topology::Routing::none:
      return R"(change routing="None" to "Full" or "Floyd" and add routes)";
    case Topology::Routing::star:
      return "add a <host_link> for " + in_quotes(from.linked ? to.name : from.name);
    default:
      return fmt::format("add a <{}> from {} to {}", zones ? "zoneRoute" : "route", in_quotes(from.name),
                         in_quotes(to.name));
  }
}

}  // namespace

bool has_route(const Topology& topology, int from_gpu, int to_gpu) {
  return !route_gap(topology, topology.hosts[from_gpu], topology.hosts[to_gpu]);
}

void require_route(const Topology& topology, int from_gpu, int to_gpu) {
  const int from = topology.hosts[from_gpu];
  const int to = topology.hosts[to_gpu];
  const auto gap = route_gap(topology, from, to);
  if (!gap) return;
  const Topology::Point& zone = topology.points[gap->zone];
  throw InputError({topology.file, zone.line, "<zone> " + printable(zone.name)},
                   fmt::format("no route from {} to {}; {}", in_quotes(topology.points[from].name),
                               in_quotes(topology.points[to].name), gap_remedy(topology, *gap)));
}

}  // namespace bubblesim::platform
