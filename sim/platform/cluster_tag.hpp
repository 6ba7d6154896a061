#pragma once

#include <string>
#include <vector>

#include "sim/platform/xml_tree.hpp"

namespace bubblesim::platform {

/// The host numbers that the `radical` of a <cluster> or <cabinet> lists, such as "0-3, 8". Refuses more than `room`
/// of them before expanding any, and rewrites the attribute in SimGrid's spelling.
std::vector<int> expand_radical(XmlElement& cluster, int room, const std::string& file);

/// Whether a <cluster> is a star, as opposed to a torus, fat tree or dragonfly.
bool is_flat(const XmlElement& cluster);

/// The names that SimGrid gives to the parts of a flat <cluster>.
std::string router_of(const XmlElement& cluster);
std::string host_of(const XmlElement& cluster, int number);
std::string link_of(const XmlElement& cluster, int number);

/// A flat <cluster> with FATPIPE links, written out as a <zone>. SimGrid itself makes those links SHARED.
XmlElement fatpipe_zone(const XmlElement& cluster, const std::vector<int>& numbers);

/// Refuses attributes of a <cluster> of `hosts` hosts that contradict each other or that SimGrid would ignore.
/// Returns an upper bound on the links and switches that it makes.
double check_cluster_shape(XmlElement& cluster, int hosts, const std::string& file);

}  // namespace bubblesim::platform
