#include "sim/platform/xml_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <pugixml.hpp>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::platform {
namespace {

constexpr std::size_t most_xml_attributes = 64;

/// Turns pugixml's tree into ours. It parses in place, so that a name's address tells its line.
class XmlReader {
 public:
  XmlReader(const std::string& text, const std::string& file) : text_(text), buffer_(text), file_(file) {}

  XmlElement read() {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer_inplace(buffer_.data(), buffer_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (result.status == pugi::status_no_document_element) {
      throw InputError({file_, 1}, "there is no XML element here; 'bubblesim platform generate' prints an example");
    }
    if (!result) {
      throw InputError(
          {file_, line_at(result.offset)},
          fmt::format("malformed XML ({}); check the tags and quotes here", lowercase(result.description())));
    }
    XmlElement root = convert(document.document_element(), 1);
    for (auto next = document.document_element().next_sibling(); next; next = next.next_sibling()) {
      if (next.type() != pugi::node_element) continue;
      throw InputError({file_, line_of(next.name())}, "there is a second top-level element; keep only one");
    }
    return root;
  }

 private:
  /// Offsets must not decrease from call to call.
  int line_at(std::ptrdiff_t offset) {
    const auto end = std::clamp<std::ptrdiff_t>(offset, counted_, std::ssize(text_));
    line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + end, '\n'));
    counted_ = end;
    return line_;
  }
  int line_of(const char* name) { return line_at(name - buffer_.data()); }

  XmlElement convert(pugi::xml_node node, int depth) {
    XmlElement element{node.name(), line_of(node.name())};
    if (depth > limits::nesting) {
      throw InputError({file_, element.line},
                       fmt::format("elements are nested beyond the limit of {}; flatten them", limits::nesting));
    }
    element.attributes.reserve(std::distance(node.attributes_begin(), node.attributes_end()));
    element.children.reserve(std::distance(node.begin(), node.end()));
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const int line = line_of(attribute.name());
      if (element.has(attribute.name())) {
        throw InputError({file_, line, printable(attribute.name())}, "this attribute is repeated; keep only one");
      }
      if (element.attributes.size() == most_xml_attributes) {
        throw InputError({file_, line}, fmt::format("over {} attributes; remove some", most_xml_attributes));
      }
      element.attributes.push_back({attribute.name(), std::string(trim(attribute.value())), line});
    }
    // What has been converted is freed, so that a large file is never held twice.
    for (pugi::xml_node child; (child = node.first_child()); node.remove_child(child)) {
      if (child.type() == pugi::node_element) {
        element.children.push_back(convert(child, depth + 1));
      } else if (const std::string_view stray = trim(child.value()); !stray.empty() && element.name != "trace") {
        // Most often an element that has lost its "<".
        throw InputError({file_, line_of(stray.data())},
                         fmt::format("stray text {}; remove it or make it a comment", in_quotes(stray)));
      }
    }
    return element;
  }

  const std::string& text_;
  std::string buffer_;
  const std::string& file_;
  std::ptrdiff_t counted_ = 0;
  int line_ = 1;
};

void write_element(const XmlElement& element, int& line, std::string& out) {
  for (; line < element.line; ++line) out += '\n';
  out.append("<").append(element.name);
  for (const XmlAttribute& attribute : element.attributes) {
    out.append(" ").append(attribute.name).append("=\"").append(xml_escaped(attribute.value)).append("\"");
  }
  if (element.children.empty()) {
    out += "/>";
    return;
  }
  out += '>';
  for (const XmlElement& child : element.children) write_element(child, line, out);
  out.append("</").append(element.name).append(">");
}

}  // namespace

bool XmlElement::has(std::string_view attribute) const {
  return std::ranges::find(attributes, attribute, &XmlAttribute::name) != attributes.end();
}

const std::string& XmlElement::operator[](std::string_view attribute) const {
  static const std::string absent;
  const auto found = std::ranges::find(attributes, attribute, &XmlAttribute::name);
  return found == attributes.end() ? absent : found->value;
}

void XmlElement::set(const std::string& attribute, std::string value) {
  if (!has(attribute)) attributes.push_back({attribute, "", line});
  std::ranges::find(attributes, attribute, &XmlAttribute::name)->value = std::move(value);
}

Place XmlElement::place(const std::string& file, std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &XmlAttribute::name);
  std::string key = "<" + name + ">";
  if (!attribute.empty()) key.append(" ").append(attribute);
  return {file, found == attributes.end() ? line : found->line, std::move(key)};
}

XmlElement parse_xml(const std::string& text, const std::string& file) {
  if (std::ranges::count(text, '<') > most_xml_tags) {
    throw InputError({file}, fmt::format("the file is over the limit of {} tags; use <cluster>", most_xml_tags));
  }
  return XmlReader(text, file).read();
}

std::string simgrid_xml(const XmlElement& root) {
  std::string out = R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)";
  int line = 1;
  write_element(root, line, out);
  out += '\n';
  return out;
}

std::string xml_escaped(std::string_view text) {
  std::string out(text);
  if (text.find_first_of("&<>\"") == std::string_view::npos) return out;
  for (const auto& [raw, entity] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    boost::replace_all(out, raw, entity);
  }
  return out;
}

std::string xml_comment(const std::vector<std::string>& lines, int indent) {
  const std::string margin(indent, ' ');
  std::string out;
  for (const std::string& line : lines) {
    out += out.empty() ? margin + "<!-- " : line.empty() ? "\n" : "\n" + margin + "     ";
    for (const char c : printable(line)) {
      if (c == '-' && out.back() == '-') out += ' ';
      out += c;
    }
  }
  return out.empty() ? out : out + " -->\n";
}

}  // namespace bubblesim::platform
