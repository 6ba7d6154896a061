#pragma once

#include <string>

#include "sim/platform/xml_tree.hpp"

namespace bubblesim::platform {

/// Checks each element and attribute on its own against the part of SimGrid's format that is simulated, and rewrites
/// the tree in SimGrid's spelling: quantities in base units (f, Bps, s), current names for old ones, declarations
/// before routes. What has no bearing on GPUs and links, such as <config> and <disk>, is dropped.
/// Returns a note on each dropped element that would have changed SimGrid's own results.
std::vector<std::string> normalise_platform_xml(XmlElement& root, const std::string& file);

bool is_zone(const XmlElement& element);

/// The last changes before SimGrid reads a checked tree. It loses its props, some of which would switch on plugins.
void prepare_for_simgrid(XmlElement& element);

}  // namespace bubblesim::platform
