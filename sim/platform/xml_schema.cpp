#include "sim/platform/xml_schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/core/names.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::platform {
namespace {

enum class ValueType { name, text, speed, rate, latency, choice, unused, varying };

struct AttributeRule {
  std::string_view name;
  ValueType type;
  bool required = false;
  std::vector<std::string> choices;
};

struct ElementRule {
  std::vector<AttributeRule> attributes;
  std::vector<std::string> children;
};

const std::map<std::string, ElementRule>& element_rules() {
  using enum ValueType;
  static const auto rules = [] {
    const AttributeRule id{"id", name, true};
    const AttributeRule source{"src", name, true};
    const AttributeRule target{"dst", name, true};
    const AttributeRule source_gateway{"gw_src", name, true};
    const AttributeRule target_gateway{"gw_dst", name, true};
    const AttributeRule symmetrical{"symmetrical", choice, false, {"YES", "NO"}};
    const AttributeRule sharing{"sharing_policy", choice, false, {"SHARED", "SPLITDUPLEX", "FATPIPE"}};
    const std::vector<AttributeRule> cabinet{id,
                                             {"prefix", text},
                                             {"suffix", text},
                                             {"radical", text, true},
                                             {"speed", speed, true},
                                             {"bw", rate, true},
                                             {"lat", latency, true}};
    std::vector<AttributeRule> cluster = cabinet;
    cluster.insert(cluster.end(), {sharing,
                                   {"core", text},
                                   {"topology", choice, false, {"FLAT", "TORUS", "FAT_TREE", "DRAGONFLY"}},
                                   {"topo_parameters", text},
                                   {"bb_bw", rate},
                                   {"bb_lat", latency},
                                   {"bb_sharing_policy", choice, false, {"SHARED", "FATPIPE"}},
                                   {"router_id", name},
                                   {"limiter_link", rate},
                                   {"loopback_bw", unused},
                                   {"loopback_lat", unused}});
    return std::map<std::string, ElementRule>{
        {"platform", {{{"version", text}}, {"zone", "cluster"}}},
        {"zone",
         {{id, {"routing", choice, true, {"Full", "Floyd", "Dijkstra", "DijkstraCache", "Cluster", "None"}}},
          {"prop", "zone", "cluster", "cabinet", "host", "router", "link", "backbone", "host_link", "route",
           "zoneRoute", "bypassRoute", "bypassZoneRoute"}}},
        {"cluster", {cluster, {"prop"}}},
        {"cabinet", {cabinet}},
        {"host",
         {{id,
           {"speed", speed, true},
           {"core", text},
           {"pstate", unused},
           {"coordinates", unused},
           {"speed_file", varying},
           {"availability_file", varying},
           {"state_file", varying}},
          {"prop"}}},
        {"prop", {{id, {"value", text, true}}}},
        {"router", {{id, {"coordinates", unused}}}},
        {"link",
         {{id,
           {"bandwidth", rate, true},
           {"latency", latency},
           sharing,
           {"bandwidth_file", varying},
           {"latency_file", varying},
           {"state_file", varying}},
          {"prop"}}},
        {"backbone", {{id, {"bandwidth", rate, true}, {"latency", latency, true}}}},
        {"host_link", {{id, {"up", name, true}, {"down", name, true}}}},
        {"link_ctn", {{id, {"direction", choice, false, {"UP", "DOWN", "NONE"}}}}},
        {"route", {{source, target, symmetrical}, {"link_ctn"}}},
        {"zoneRoute", {{source, target, source_gateway, target_gateway, symmetrical}, {"link_ctn"}}},
        {"bypassRoute", {{source, target}, {"link_ctn"}}},
        {"bypassZoneRoute", {{source, target, source_gateway, target_gateway}, {"link_ctn"}}},
    };
  }();
  return rules;
}

constexpr std::string_view no_variation = "rates and states that change over time are not simulated; remove this";
constexpr std::string_view no_coordinates = "routing by coordinates is not simulated; use hosts, links and routes";

/// SimGrid's elements and values that are not simulated, with the reason.
const std::map<std::string, std::string_view> refusals{
    {"trace", no_variation},
    {"trace_connect", no_variation},
    {"random", no_variation},
    {"include", "other files are not read; paste the file's elements here"},
    {"peer", no_coordinates},
    {"vivaldi", no_coordinates},
    {"wifi", "Wi-Fi is not simulated; use wired links"},
};
const std::map<std::string, std::string> old_spellings{
    {"AS", "zone"}, {"ASroute", "zoneRoute"}, {"bypassASroute", "bypassZoneRoute"}, {"fullduplex", "splitduplex"}};
const std::vector<std::string> dropped_elements{"config", "disk",  "storage", "storage_type",
                                                "mount",  "actor", "process"};

const std::string& respelled(const std::string& word) {
  const auto found = old_spellings.find(word);
  return found == old_spellings.end() ? word : found->second;
}

std::string chosen(const AttributeRule& rule, const std::string& value, const Place& place) {
  const std::string typed = lowercase(value);
  for (const std::string& choice : rule.choices) {
    if (lowercase(choice) == respelled(typed)) return choice;
  }
  if (refusals.contains(typed)) throw InputError(place, std::string(refusals.at(typed)));
  throw InputError(place, unknown_name("value", value, rule.choices));
}

/// A host may list a speed per power state, and choose one.
double speed_of(const XmlElement& element, const std::string& file) {
  const Place place = element.place(file, "speed");
  const std::vector<std::string> states = split(element["speed"], ",");
  // In "1,5Tf" the comma is a decimal one, which the parser refuses.
  const bool listed = !states[0].empty() && std::isalpha(static_cast<unsigned char>(states[0].back())) != 0;
  const auto state = element.has("pstate")
                         ? parse_integer(element["pstate"], 0, std::ssize(states) - 1, element.place(file, "pstate"))
                         : 0;
  const double speed = parse_flops(listed ? states[state] : element["speed"], place);
  if (speed < 1) throw InputError(place, "the speed is zero or nearly so; give the dense 16-bit peak, such as 312Tf");
  return speed;
}

void normalise_value(const AttributeRule& rule, XmlAttribute& attribute, const XmlElement& element,
                     const std::string& file) {
  constexpr std::size_t longest_name = 1'000;
  constexpr std::size_t longest_text = 100'000;
  std::string& value = attribute.value;
  const auto place = [&] { return element.place(file, attribute.name); };
  const std::size_t longest = rule.name == "radical" || rule.name == "value" ? longest_text : longest_name;
  if (value.size() > longest) throw InputError(place(), fmt::format("over {} characters; shorten it", longest));
  if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; })) {
    throw InputError(place(), "this holds a control character; remove it");
  }
  switch (rule.type) {
    case ValueType::name:
      if (value.empty()) throw InputError(place(), "this is empty; give a name");
      break;
    case ValueType::speed:
      value = fmt::format("{}f", speed_of(element, file));
      break;
    case ValueType::rate: {
      const double rate = parse_rate(value, place());
      if (rate < 1) throw InputError(place(), "the rate is under a byte per second; write it like 25GBps");
      value = fmt::format("{}Bps", rate);
      break;
    }
    case ValueType::latency: {
      const double seconds = parse_seconds(value, place());
      if (seconds > 86'400) throw InputError(place(), "the latency is over a day; write it like 5us");
      value = fmt::format("{}s", seconds < 1e-15 ? 0 : seconds);
      break;
    }
    case ValueType::choice:
      value = chosen(rule, value, place());
      break;
    case ValueType::varying:
      if (!value.empty()) throw InputError(place(), std::string(no_variation));
      break;
    case ValueType::text:
    case ValueType::unused:
      break;
  }
}

void normalise_attributes(XmlElement& element, const ElementRule& rule, const std::string& file) {
  const auto rule_for = [&](const XmlAttribute& attribute) {
    return std::ranges::find(rule.attributes, attribute.name, &AttributeRule::name);
  };
  for (XmlAttribute& attribute : element.attributes) {
    const auto found = rule_for(attribute);
    if (found == rule.attributes.end()) {
      throw InputError({file, attribute.line, element.place(file).key},
                       unknown_name("attribute", attribute.name, names_in(rule.attributes)));
    }
    normalise_value(*found, attribute, element, file);
  }
  std::erase_if(element.attributes, [&](const XmlAttribute& attribute) {
    const ValueType type = rule_for(attribute)->type;
    return type == ValueType::unused || type == ValueType::varying;
  });
  for (const AttributeRule& attribute : rule.attributes) {
    if (element.has(attribute.name)) continue;
    if (attribute.required) throw InputError(element.place(file, attribute.name), "this attribute is missing; add it");
    if (attribute.name == "prefix" || attribute.name == "suffix") element.set(std::string(attribute.name), "");
    // Optional in SimGrid's grammar, but not in its parser.
    if (attribute.name == "latency") element.set("latency", "0s");
  }
  if (element.has("core") && element["core"] != "1") {
    throw InputError(element.place(file, "core"), "a host is one GPU; remove this and declare a host for each GPU");
  }
}

/// SimGrid needs a name to be declared before it is used.
int declaration_rank(const XmlElement& element) {
  if (element.name == "host_link") return 1;
  return element.has("src") ? 2 : 0;
}

void normalise_element(XmlElement& element, const std::string& file) {
  const ElementRule& rule = element_rules().at(element.name);
  normalise_attributes(element, rule, file);
  std::erase_if(element.children, [](const XmlElement& child) {
    return std::ranges::find(dropped_elements, child.name) != dropped_elements.end();
  });
  for (XmlElement& child : element.children) {
    child.name = respelled(child.name);
    if (std::ranges::find(rule.children, child.name) == rule.children.end()) {
      if (refusals.contains(child.name)) throw InputError(child.place(file), std::string(refusals.at(child.name)));
      if (element_rules().contains(child.name)) {
        throw InputError(child.place(file), fmt::format("this cannot stand inside <{}>; move it, most likely into a "
                                                        "<zone>, or close the element before it",
                                                        element.name));
      }
      throw InputError({file, child.line, element.place(file).key}, unknown_name("element", child.name, rule.children));
    }
    normalise_element(child, file);
  }
  if (element.name != "zone") return;
  const auto before = [](int rank) {
    return [rank](const XmlElement& child) { return declaration_rank(child) < rank; };
  };
  std::vector<XmlElement>& children = element.children;
  std::stable_partition(children.begin(), std::stable_partition(children.begin(), children.end(), before(2)),
                        before(1));
}

}  // namespace

std::vector<std::string> normalise_platform_xml(XmlElement& root, const std::string& file) {
  if (root.name != "platform") {
    throw InputError({file, root.line}, fmt::format("the top element is {}; a SimGrid platform starts with "
                                                    "<platform version=\"4.1\">",
                                                    in_quotes(root.name)));
  }
  if (root.has("version")) {
    const Place place = root.place(file, "version");
    const double version = parse_number(root["version"], place);
    if (version < 4) throw InputError(place, "this format is too old; convert the file with simgrid_update_xml");
    if (version > 4.1) throw InputError(place, "this format is too new; write version 4.1");
  }
  std::vector<std::string> notes;
  if (const auto config = std::ranges::find(root.children, "config", &XmlElement::name);
      config != root.children.end()) {
    notes.push_back(
        fmt::format("{}:{}: <config> is ignored: rates and latencies are used as written", file, config->line));
  }
  normalise_element(root, file);
  root.attributes = {{"version", "4.1", root.line}};
  if (root.children.empty()) {
    throw InputError(root.place(file), "there is no <zone> or <cluster>; add one that holds the GPUs");
  }
  if (root.children.size() > 1) {
    throw InputError(root.children[1].place(file),
                     "no route can reach a second top-level zone; put both in one <zone> with a <zoneRoute>");
  }
  return notes;
}

bool is_zone(const XmlElement& element) { return element.name == "zone" || element.name == "cluster"; }

void prepare_for_simgrid(XmlElement& element) {
  std::vector<XmlElement>& children = element.children;
  std::erase_if(children, [](const XmlElement& child) { return child.name == "prop"; });
  for (XmlElement& child : children) prepare_for_simgrid(child);
  // SimGrid's parser takes a zone that starts with a link for one that holds no zones.
  if (std::ranges::any_of(children, is_zone) && !is_zone(children.front())) {
    children.insert(children.begin(),
                    {"zone", element.line, {{"id", "(start of " + element["id"] + ")"}, {"routing", "None"}}});
  }
}

}  // namespace bubblesim::platform
