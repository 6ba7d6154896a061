#pragma once

#include <string>
#include <vector>

#include "sim/platform/topology.hpp"
#include "sim/platform/xml_tree.hpp"

namespace bubblesim::platform {

/// The elements that describe one host. They point into the tree that was read.
struct HostSource {
  const XmlElement* declaration = nullptr;  ///< Its <host>, <cluster> or <cabinet>.
  /// Its <prop>s, or else those of the nearest zone around it. Null where there is none.
  const XmlElement* gpu = nullptr;
  const XmlElement* memory = nullptr;
  const XmlElement* node = nullptr;
  const XmlElement* to_host = nullptr;
  const XmlElement* price = nullptr;
};

struct Zones {
  Topology topology;
  std::vector<HostSource> hosts;             ///< In file order.
  std::vector<std::string> estimated_links;  ///< Those with <prop id="rate_source" value="estimate"/>.
  std::vector<std::string> warnings;         ///< The top zone's `warning` prop, and props that look like slips.
  /// Elements of the tree, and what SimGrid must see in their place once `hosts` is no longer needed.
  std::vector<std::pair<XmlElement*, XmlElement>> replacements;
};

/// Sizes beyond which SimGrid takes minutes or gigabytes to load a platform.
constexpr int most_floyd_members = 2'560;
constexpr int most_full_members = 4'096;
constexpr int most_links = 1'000'000;

/// Checks a tree from `normalise_platform_xml` as a whole: names are unique, routes join members of their zone over
/// links that exist, and sizes are within the limits. Rewrites what SimGrid would misread.
Zones read_zones(XmlElement& root, const std::string& file);

}  // namespace bubblesim::platform
