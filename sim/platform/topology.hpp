#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim {

/// What a platform's XML declares, as far as it decides which routes exist. Indexes are into `points`.
/// A zone holds either zones, or hosts and routers.
struct Topology {
  enum class Kind { host, router, zone };
  enum class Routing {
    none,
    direct,    ///< Only the routes declared (Full).
    shortest,  ///< Chains of them, by the fewest links (Floyd, Dijkstra).
    star,      ///< Between any two members that have links of their own (Cluster, <cluster>).
  };

  /// A route out of a member of a zone. Between hosts and routers, the gateways are the ends themselves.
  struct Hop {
    int from_gateway = 0;
    int to_gateway = 0;
    int links = 0;
  };

  struct Point {
    std::string name;
    Kind kind = Kind::host;
    int line = 0;
    int zone = -1;                    ///< The zone that holds it.
    Routing routing = Routing::none;  ///< Of a zone.
    bool linked = false;              ///< In a star: it has links of its own, or needs none.
    std::map<int, Hop> hops;          ///< By the member that each leads to.
  };

  std::string file;
  std::vector<Point> points;
  std::vector<int> hosts;  ///< In file order.
  std::map<std::pair<int, int>, Hop> bypasses;
};

}  // namespace bubblesim

namespace bubblesim::platform {

/// Whether SimGrid finds a whole route between two different GPUs.
bool has_route(const Topology& topology, int from_gpu, int to_gpu);

/// Throws InputError, at the zone that lacks it, unless there is such a route.
void require_route(const Topology& topology, int from_gpu, int to_gpu);

}  // namespace bubblesim::platform
