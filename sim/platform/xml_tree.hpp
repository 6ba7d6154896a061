#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim::platform {

struct XmlAttribute {
  std::string name;
  std::string value;
  int line = 0;
};

/// An element without its text and comments. Names and values are unescaped.
struct XmlElement {
  std::string name;
  int line = 0;
  std::vector<XmlAttribute> attributes;
  std::vector<XmlElement> children;

  bool has(std::string_view attribute) const;
  /// Empty if it is absent.
  const std::string& operator[](std::string_view attribute) const;
  void set(const std::string& attribute, std::string value);
  /// The line of the attribute, or of the element if it is absent, with a key such as "<link> bandwidth".
  Place place(const std::string& file, std::string_view attribute = {}) const;
};

constexpr int most_xml_tags = 3'000'000;

/// The root element. Refuses malformed XML, repeated attributes, and input beyond the limits on nesting and tags.
/// A DOCTYPE is ignored, so no entity is defined and nothing is fetched.
XmlElement parse_xml(const std::string& text, const std::string& file);

/// XML with SimGrid's DOCTYPE, in which each element starts on its own `line` unless an earlier one has passed it.
std::string simgrid_xml(const XmlElement& root);

/// `text` as it may stand between the quotes of an attribute.
std::string xml_escaped(std::string_view text);

/// A comment of one line per entry, safe for any text.
std::string xml_comment(const std::vector<std::string>& lines, int indent = 0);

}  // namespace bubblesim::platform
