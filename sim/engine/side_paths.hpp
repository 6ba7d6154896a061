#pragma once

#include <simgrid/forward.h>

#include <string>
#include <vector>

namespace bubblesim::engine {

/// A flow between these two crosses the links of its path.
struct PathEnds {
  simgrid::s4u::Host* from = nullptr;
  simgrid::s4u::Host* to = nullptr;
};

/// Links and paths that the platform's XML does not have. SimGrid sends only from host to host, and takes nothing more
/// into a loaded platform. So each lies in a zone of its own, outside the platform's tree but under the same model of
/// the network, in which it shares links with all other flows.
class SidePaths {
 public:
  /// Without latency.
  simgrid::s4u::Link* add_link(double rate);
  PathEnds add_path(const std::vector<simgrid::s4u::Link*>& links);

 private:
  std::string fresh_name();
  simgrid::s4u::NetZone* add_zone();

  int names_ = 0;
};

}  // namespace bubblesim::engine
