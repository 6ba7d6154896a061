#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::platform {

/// The links between GPUs and host memory. A GPU whose XML does not name them is assumed to have one to itself.
class HostLinks {
 public:
  /// Appends the assumed links to those that the XML declares.
  HostLinks(const Platform& platform, std::vector<Link>& links);

  /// Indexes of links, in order. One end is `host_memory`. Throws InputError if the XML names a link that it lacks.
  std::vector<int> path(int from, int to) const;

 private:
  int declared_link(int gpu, const std::string& id, std::string_view direction) const;

  const Platform& platform_;
  std::unordered_map<std::string, int> declared_;  ///< By id.
  std::unordered_map<int, int> assumed_;           ///< By GPU: the way up, which the way down follows.
};

}  // namespace bubblesim::platform
