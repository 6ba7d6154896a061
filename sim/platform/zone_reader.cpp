#include "sim/platform/zone_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "sim/core/limits.hpp"
#include "sim/core/names.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/platform/cluster_tag.hpp"
#include "sim/platform/xml_schema.hpp"

namespace bubblesim::platform {
namespace {

using Kind = Topology::Kind;
using Routing = Topology::Routing;

/// For `unknown_name`, which compares every one: hence the cap.
template <class Map>
std::vector<std::string> sorted_keys(const Map& map) {
  auto keys = transformed(map, [&](const auto& entry) { return entry.first; });
  std::ranges::sort(keys);
  keys.resize(std::min<std::size_t>(keys.size(), 50'000));
  return keys;
}

bool marks_estimate(const XmlElement& prop) {
  return lowercase(prop["id"]) == "rate_source" && lowercase(prop["value"]) == "estimate";
}

class ZoneReader {
 public:
  explicit ZoneReader(const std::string& file) : file_(file) { zones_.topology.file = file; }

  Zones read(XmlElement& top) {
    for (const XmlElement& child : top.children) {
      if (child.name == "prop" && child["id"] == "warning") zones_.warnings.push_back(child["value"]);
    }
    read_zone_or_cluster(top, -1, {});
    return std::move(zones_);
  }

 private:
  struct DeclaredLink {
    int line = 0;
    bool split = false;
    bool routable = true;  ///< SimGrid makes a backbone only once its zone has ended.
  };

  [[noreturn]] void fail(const XmlElement& element, std::string_view attribute, const std::string& message) const {
    throw InputError(element.place(file_, attribute), message);
  }
  Topology::Point& point(int index) { return zones_.topology.points[index]; }

  int add_point(const std::string& name, Kind kind, int zone, const XmlElement& element) {
    const int index = static_cast<int>(zones_.topology.points.size());
    if (const auto [known, added] = point_named_.try_emplace(name, index); !added) {
      fail(element, "id",
           fmt::format("the name {} is already used on line {}; give every host, router and zone its own",
                       in_quotes(name), point(known->second).line));
    }
    zones_.topology.points.push_back({.name = name, .kind = kind, .line = element.line, .zone = zone});
    point(index).linked = kind == Kind::router;
    return index;
  }

  int add_host(const std::string& name, int zone, const HostSource& source) {
    if (std::ssize(zones_.hosts) == limits::gpus) {
      fail(*source.declaration, {}, fmt::format("this passes the limit of {} GPUs; list fewer", limits::gpus));
    }
    const int index = add_point(name, Kind::host, zone, *source.declaration);
    zones_.topology.hosts.push_back(index);
    zones_.hosts.push_back(source);
    return index;
  }

  void add_link(const std::string& id, const DeclaredLink& link, const XmlElement& element) {
    if (id == "__loopback__") fail(element, "id", "SimGrid reserves this name; choose another");
    if (const auto [known, added] = link_named_.try_emplace(id, link); !added) {
      fail(element, "id",
           fmt::format("the link {} is already declared on line {}; rename one", in_quotes(id), known->second.line));
    }
    if (!link.split) return;
    add_link(id + "_UP", {link.line}, element);
    add_link(id + "_DOWN", {link.line}, element);
  }

  void count_links(double links, const XmlElement& element) {
    links_ += links;
    if (!(links_ <= most_links))
      fail(element, {}, fmt::format("this passes the limit of {} links; use fewer", most_links));
  }

  /// `inherited`, overridden by the props of `element`.
  HostSource source_in(const XmlElement& element, HostSource inherited) {
    inherited.declaration = &element;
    std::unordered_map<std::string, int> seen;
    for (const XmlElement& prop : element.children) {
      if (prop.name != "prop") continue;
      const std::string id = lowercase(prop["id"]);
      if (id == "to_host") inherited.to_host = &prop;
      if (id == "price") inherited.price = &prop;
      if (id != "gpu" && id != "memory" && id != "node") {
        warn_of_slip(prop, id);
        continue;
      }
      if (const auto [known, added] = seen.try_emplace(id, prop.line); !added) {
        fail(prop, "id", fmt::format("{} is already set on line {}; keep one", in_quotes(id), known->second));
      }
      (id == "gpu" ? inherited.gpu : id == "memory" ? inherited.memory : inherited.node) = &prop;
    }
    return inherited;
  }

  /// Other tools' props are welcome, but a slip would pass for the default.
  void warn_of_slip(const XmlElement& prop, const std::string& id) {
    static constexpr std::array<Named<std::string_view>, 5> slips{
        {{"gpus", "gpu"}, {"gpu_type", "gpu"}, {"profile", "gpu"}, {"mem", "memory"}, {"nodes", "node"}}};
    for (const auto& [slip, meant] : slips) {
      if (id != slip || !slips_seen_.insert(id).second) continue;
      zones_.warnings.push_back(fmt::format("{}:{}: the prop {} is ignored; the one that counts is '{}'", file_,
                                            prop.line, in_quotes(prop["id"]), meant));
    }
  }

  /// The hosts of a <cluster> or <cabinet>. Returns their numbers.
  std::vector<int> add_numbered_hosts(XmlElement& element, int zone, const HostSource& inherited) {
    std::vector<int> numbers = expand_radical(element, limits::gpus - std::ssize(zones_.hosts), file_);
    const HostSource source = source_in(element, inherited);
    for (const int number : numbers) {
      point(add_host(host_of(element, number), zone, source)).linked = true;
    }
    return numbers;
  }

  void read_cluster(XmlElement& cluster, int zone, const HostSource& inherited) {
    point(zone).routing = Routing::star;
    const std::vector<int> numbers = add_numbered_hosts(cluster, zone, inherited);
    count_links(check_cluster_shape(cluster, static_cast<int>(numbers.size()), file_), cluster);
    if (!is_flat(cluster)) return;
    const bool fatpipe = cluster["sharing_policy"] == "FATPIPE";
    const bool split = !fatpipe && cluster["sharing_policy"] != "SHARED";
    for (const int number : numbers) {
      const std::string id = link_of(cluster, number);
      add_link(id, {cluster.line, split}, cluster);
      if (cluster.has("limiter_link")) add_link(id + "_limiter", {cluster.line}, cluster);
    }
    if (cluster.has("bb_bw")) add_link(cluster["id"] + "_backbone", {cluster.line}, cluster);
    add_point(router_of(cluster), Kind::router, zone, cluster);
    if (fatpipe) zones_.replacements.emplace_back(&cluster, fatpipe_zone(cluster, numbers));
  }

  void read_cabinet(XmlElement& cabinet, int zone, const HostSource& inherited) {
    for (const int number : add_numbered_hosts(cabinet, zone, inherited)) {
      const std::string id = "link_" + host_of(cabinet, number);
      for (const char* half : {"_UP", "_DOWN"}) add_link(id + half, {.line = cabinet.line, .routable = false}, cabinet);
    }
  }

  int find_point(const XmlElement& element, std::string_view attribute) const {
    const auto found = point_named_.find(element[attribute]);
    if (found != point_named_.end()) return found->second;
    fail(element, attribute, unknown_name("host, router or zone", element[attribute], sorted_keys(point_named_)));
  }

  const DeclaredLink& find_link(const XmlElement& element, std::string_view attribute) const {
    const auto found = link_named_.find(element[attribute]);
    if (found == link_named_.end()) {
      fail(element, attribute,
           unknown_name("link", element[attribute], sorted_keys(link_named_)) +
               " (declare a link before its zone ends)");
    }
    if (!found->second.routable) fail(element, attribute, "this link cannot be named here; declare a <link> instead");
    return found->second;
  }

  bool is_inside(int inner, int zone) {
    while (inner >= 0 && inner != zone) inner = point(inner).zone;
    return inner == zone;
  }

  void read_host_link(const XmlElement& element, int zone) {
    Topology::Point& host = point(find_point(element, "id"));
    if (host.kind != Kind::host || host.zone != zone) fail(element, "id", "this is not a host of this zone; name one");
    if (host.linked) fail(element, "id", "this host already has its links; keep one <host_link>");
    for (const char* direction : {"up", "down"}) {
      if (!find_link(element, direction).split) continue;
      fail(element, direction,
           fmt::format("this link is SPLITDUPLEX; write up=\"{0}_UP\" down=\"{0}_DOWN\"",
                       printable(element[direction])));
    }
    host.linked = true;
  }

  void check_route_links(const XmlElement& route) const {
    if (route.children.empty()) fail(route, {}, "this route has no links; add a <link_ctn>");
    for (const XmlElement& use : route.children) {
      const bool directed = use.has("direction") && use["direction"] != "NONE";
      if (find_link(use, "id").split == directed) continue;
      fail(use, "direction",
           directed ? fmt::format(R"({} has no directions; remove this, or give it sharing_policy="SPLITDUPLEX")",
                                  in_quotes(use["id"]))
                    : fmt::format(R"({} is SPLITDUPLEX; add direction="UP" or "DOWN")", in_quotes(use["id"])));
    }
  }

  /// One end of a route, and its gateway.
  std::pair<int, int> route_end(const XmlElement& route, const std::string& attribute, int zone) {
    const int end = find_point(route, attribute);
    const bool between_zones = route.has("gw_src");
    if ((point(end).kind == Kind::zone) != between_zones) {
      fail(route, attribute,
           between_zones ? "this is not a zone; name a zone, or join hosts and routers with a <route>"
                         : "this is a zone; join zones with a <zoneRoute> and its gateways");
    }
    const bool may_be_deeper = route.name == "bypassZoneRoute";
    if (may_be_deeper ? !is_inside(point(end).zone, zone) : point(end).zone != zone) {
      fail(route, attribute,
           fmt::format("{} is not a member of the zone {}; move the route, or join zones with a <zoneRoute>",
                       in_quotes(point(end).name), in_quotes(point(zone).name)));
    }
    if (!between_zones) return {end, end};
    const int gateway = find_point(route, "gw_" + attribute);
    if (point(gateway).kind == Kind::zone || !is_inside(gateway, end)) {
      fail(route, "gw_" + attribute, fmt::format("name a host or router inside {}", in_quotes(point(end).name)));
    }
    return {end, gateway};
  }

  /// SimGrid looks for a bypass only in the innermost zone around both ends.
  bool diverge_in(int zone, int from, int to) {
    while (point(from).zone != zone) from = point(from).zone;
    return !is_inside(to, from);
  }

  void read_route(const XmlElement& route, int zone) {
    const auto [from, from_gateway] = route_end(route, "src", zone);
    const auto [to, to_gateway] = route_end(route, "dst", zone);
    check_route_links(route);
    const int links = static_cast<int>(route.children.size());
    const Topology::Hop hop{from_gateway, to_gateway, links};
    const auto repeated = [&](int a, int b) {
      fail(route, {},
           fmt::format("there is already a route from {} to {}; keep one (a route goes both ways unless it says "
                       "symmetrical=\"NO\")",
                       in_quotes(point(a).name), in_quotes(point(b).name)));
    };
    if (route.name.starts_with("bypass")) {
      if (!diverge_in(zone, from, to))
        fail(route, {}, "this would be ignored; move it into the zone where its ends part");
      if (!zones_.topology.bypasses.try_emplace({from, to}, hop).second) repeated(from, to);
      return;
    }
    if (!point(from).hops.try_emplace(to, hop).second) repeated(from, to);
    if (route["symmetrical"] == "NO") return;
    if (!point(to).hops.try_emplace(from, Topology::Hop{to_gateway, from_gateway, links}).second) repeated(to, from);
  }

  /// Refuses a child that the zone's kind of routing has no use for.
  void check_suits_zone(const XmlElement& child, Routing routing, bool holds_zones) const {
    const std::string& name = child.name;
    if ((name == "host_link" || name == "backbone" || name == "cabinet") && routing != Routing::star) {
      fail(child, {}, R"(this needs routing="Cluster"; change the zone's routing, or use links and routes)");
    }
    if (is_zone(child) && routing == Routing::star) {
      fail(child, {}, R"(a zone with routing="Cluster" cannot join zones; use "Floyd" and <zoneRoute>s)");
    }
    if ((name == "route" || name == "zoneRoute") && (routing == Routing::star || routing == Routing::none)) {
      fail(child, {}, R"(this zone's routing takes no routes; change it to "Full" or "Floyd")");
    }
    if ((name == "host" || name == "router" || name == "route") && holds_zones) {
      fail(child, {},
           "this cannot stand beside a <zone> or <cluster>; put it in a zone of its own, and add a <zoneRoute>");
    }
  }

  /// Floyd's table takes cubic time and Full's quadratic memory. Several zones share one allowance.
  void count_table(const XmlElement& zone) {
    const auto members = static_cast<double>(std::ranges::count_if(zone.children, [](const XmlElement& child) {
      return is_zone(child) || child.name == "host" || child.name == "router";
    }));
    const bool floyd = zone["routing"] == "Floyd";
    if (!floyd && zone["routing"] != "Full") return;
    const int most = floyd ? most_floyd_members : most_full_members;
    double& used = floyd ? floyd_share_ : full_share_;
    used += std::pow(members / most, floyd ? 3 : 2);
    if (used <= 1) return;
    fail(zone, "routing",
         fmt::format("{} members pass the limit of {} for {} routing; use \"Cluster\" routing or a zone per node, as "
                     "'bubblesim platform generate' does",
                     members, most, zone["routing"]));
  }

  void read_zone(XmlElement& element, int zone, const HostSource& inherited) {
    // Nothing is sent from a GPU to itself, and SimGrid aborts on some such routes.
    std::erase_if(element.children,
                  [&](const XmlElement& child) { return child.has("src") && child["src"] == child["dst"]; });
    const bool holds_zones = std::ranges::any_of(element.children, is_zone);
    // SimGrid's Dijkstra crashes where gateways differ and goes astray on one-way routes; Floyd has the same aim.
    const auto one_way = [](const XmlElement& child) { return child["symmetrical"] == "NO"; };
    if (element["routing"].starts_with("Dijkstra") && (holds_zones || std::ranges::any_of(element.children, one_way))) {
      element.set("routing", "Floyd");
    }
    count_table(element);
    const Routing routing = element["routing"] == "None"      ? Routing::none
                            : element["routing"] == "Full"    ? Routing::direct
                            : element["routing"] == "Cluster" ? Routing::star
                                                              : Routing::shortest;
    point(zone).routing = routing;
    const HostSource source = source_in(element, inherited);
    int backbones = 0;
    for (XmlElement& child : element.children) {
      check_suits_zone(child, routing, holds_zones);
      if (is_zone(child)) {
        read_zone_or_cluster(child, zone, source);
      } else if (child.name == "host") {
        add_host(child["id"], zone, source_in(child, source));
      } else if (child.name == "router") {
        add_point(child["id"], Kind::router, zone, child);
      } else if (child.name == "cabinet") {
        read_cabinet(child, zone, source);
      } else if (child.name == "link") {
        count_links(1, child);
        add_link(child["id"], {child.line, child["sharing_policy"] == "SPLITDUPLEX"}, child);
        if (std::ranges::any_of(child.children, marks_estimate)) zones_.estimated_links.push_back(child["id"]);
      } else if (child.name == "backbone") {
        if (++backbones > 1) fail(child, {}, "this zone already has a backbone; keep one");
        add_link(child["id"], {.line = child.line, .routable = false}, child);
      } else if (child.name == "host_link") {
        read_host_link(child, zone);
      } else if (child.has("src")) {
        read_route(child, zone);
      }
    }
  }

  void read_zone_or_cluster(XmlElement& element, int parent, const HostSource& inherited) {
    const int zone = add_point(element["id"], Kind::zone, parent, element);
    if (element.name == "cluster") {
      read_cluster(element, zone, inherited);
    } else {
      read_zone(element, zone, inherited);
    }
  }

  const std::string& file_;
  Zones zones_;
  std::unordered_map<std::string, int> point_named_;
  std::unordered_map<std::string, DeclaredLink> link_named_;
  std::set<std::string> slips_seen_;
  double links_ = 0;
  double floyd_share_ = 0;
  double full_share_ = 0;
};

}  // namespace

Zones read_zones(XmlElement& root, const std::string& file) { return ZoneReader(file).read(root.children.front()); }

}  // namespace bubblesim::platform
