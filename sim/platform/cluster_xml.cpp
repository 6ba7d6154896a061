#include "sim/platform/cluster_xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/limits.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/nic_paths.hpp"
#include "sim/platform/xml_tree.hpp"

namespace bubblesim::platform {
namespace {

std::string host_id(int node, int gpu) { return fmt::format("n{}g{}", node, gpu); }
std::string nic_id(int node, int nic) { return fmt::format("nic-n{}-{}", node, nic); }

std::string link_use(const std::string& id, bool up) {
  return fmt::format(R"(<link_ctn id="{}" direction="{}"/>)", id, up ? "UP" : "DOWN");
}

/// Writes lines of XML, and refuses to pass the size of file that can be read back.
class ClusterWriter {
 public:
  ClusterWriter(const ClusterSpec& spec, const NodeDesign& node)
      : spec_(spec),
        node_(node),
        nic_rate_(spec.nic_rate.value_or(usual_nic_rate)),
        nics_(std::ranges::max(node.nic_of) + 1),
        over_pcie_(spec.nodes > 1 && pcie_can_limit_nics(node, nic_rate_)) {
    const ProfileFile file = load_profile(spec.gpu, {.key = "--gpu"});
    speed_ = spec.speed.value_or(file.profile.peak_flops);
    memory_ = spec.memory.value_or(file.profile.memory_bytes);
    c2c_ = file.profile.c2c;
    if (speed_ < 1) throw InputError({.key = "--speed"}, "the GPU needs a speed above zero; give one such as 312Tf");
    if (memory_ < 1) throw InputError({.key = "--memory"}, "the GPU needs a memory above zero; give one such as 80GiB");
    // The XML may be saved anywhere, and a profile's path starts from there.
    const bool built_in = preset_text("platforms/gpus", file.profile.name, ".yaml").has_value();
    profile_ = built_in ? file.profile.name : std::filesystem::absolute(spec.gpu).lexically_normal().string();
  }

  std::string write() {
    // Floyd's table takes cubic time, so many zones go into groups.
    constexpr int most_zones_in_one = 256;
    out_ = "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n";
    out_ += xml_comment(spec_.notes);
    open(R"(<platform version="4.1">)");
    if (spec_.nodes == 1) {
      open_zone("cluster", "Full");
      write_gpus(0);
      write_routes(0, "route");
      close("</zone>");
    } else if (spec_.oversubscription != 1) {
      write_leaves(nodes_per_leaf());
    } else if (over_pcie_ && spec_.nodes > most_zones_in_one) {
      write_leaves(most_zones_in_one / 2);
    } else {
      write_switch("cluster", 0, spec_.nodes);
    }
    close("</platform>");
    return std::move(out_.insert(top_zone_start_, links_));
  }

 private:
  void line(const std::string& text) { append(out_, depth_, text); }
  /// SimGrid finds a link by searching the top zone first and then every other, so all are declared there.
  void link_line(const std::string& text) { append(links_, 2, text); }
  void append(std::string& lines, std::size_t depth, const std::string& text) {
    lines.append(2 * depth, ' ').append(text).append("\n");
    tags_ += std::ranges::count(text, '<');
    if (std::ssize(out_) + std::ssize(links_) <= limits::file_bytes && tags_ < most_xml_tags - 100) return;
    throw InputError({.key = "--nodes"},
                     fmt::format("the XML would pass the file limit of {}; use fewer or smaller nodes",
                                 format_memory(limits::file_bytes)));
  }
  void open(const std::string& tag) {
    line(tag);
    ++depth_;
  }
  void close(const std::string& tag) {
    --depth_;
    line(tag);
  }
  void open_zone(const std::string& id, const char* routing) {
    const bool top = depth_ == 1;
    open(fmt::format(R"(<zone id="{}" routing="{}">)", id, routing));
    const auto warning = top && over_pcie_ ? capped_nic_warning(node_, nic_rate_) : std::nullopt;
    if (warning) line(fmt::format(R"(<prop id="warning" value="{}"/>)", xml_escaped(*warning)));
    if (top && spec_.price) line(fmt::format(R"(<prop id="price" value="{}"/>)", *spec_.price));
    if (top) top_zone_start_ = out_.size();
  }

  std::string link_id(int link, int node) const {
    return fmt::format("{}-n{}-{}", node_.links[link].kind, node, node_.links[link].suffix);
  }

  std::string link_uses(const NodeDesign::Path& path, int node) const {
    std::string uses;
    for (const NodeDesign::Crossing& crossing : path) uses += link_use(link_id(crossing.link, node), crossing.up);
    return uses;
  }

  void write_link(const std::string& id, const LinkRate& rate, double latency) {
    link_line(fmt::format(R"(<link id="{}" bandwidth="{:.10g}GBps" latency="{:.10g}us" sharing_policy="SPLITDUPLEX"{})",
                          id, rate.value / 1e9, latency * 1e6,
                          rate.estimated ? R"(><prop id="rate_source" value="estimate"/></link>)" : "/>"));
  }

  /// SimGrid wants a link on every route between zones. This one never limits. Returns its use.
  std::string write_filler(const std::string& zone) {
    link_line(fmt::format(R"(<link id="fabric-{}" bandwidth="1000TBps" sharing_policy="FATPIPE"/>)", zone));
    return fmt::format(R"(<link_ctn id="fabric-{}"/>)", zone);
  }

  /// Nothing else crosses a GPU's NVLink-C2C, so it is left to the profile.
  std::string to_host_prop(int node, int gpu) const {
    if (c2c_) return "";
    std::vector<std::string> ids;
    for (const NodeDesign::Crossing& crossing : node_.to_host[gpu]) ids.push_back(link_id(crossing.link, node));
    return fmt::format(R"(<prop id="to_host" value="{}"/>)", join(ids, " "));
  }

  void write_gpus(int node) {
    for (int gpu = 0; gpu < node_.gpus(); ++gpu) {
      line(fmt::format(R"(<host id="{}" speed="{:.10g}Tf"><prop id="gpu" value="{}"/>)"
                       R"(<prop id="memory" value="{:.12g}GiB"/><prop id="node" value="n{}"/>{}</host>)",
                       host_id(node, gpu), speed_ / 1e12, xml_escaped(profile_), memory_ / 0x1p30, node,
                       to_host_prop(node, gpu)));
    }
    for (int index = 0; index < std::ssize(node_.links); ++index) {
      const NodeDesign::NodeLink& link = node_.links[index];
      write_link(link_id(index, node), {link.rate, link.estimated}, link.latency);
    }
  }

  /// The network's latency is from GPU to GPU, so it includes that of the slots on the way.
  void write_nics(int node) {
    const double slot = over_pcie_ ? node_.links[node_.to_nic.front().front().link].latency : 0;
    const double latency = std::max(0.0, spec_.network_latency.value_or(usual_network_latency) / 2 - slot);
    const LinkRate rate{nic_rate_, !spec_.nic_rate || spec_.nic_rate_is_bound};
    for (int nic = 0; nic < nics_; ++nic) write_link(nic_id(node, nic), rate, latency);
  }

  void write_route(std::string_view tag, const std::string& from, const std::string& to, const std::string& uses) {
    line(fmt::format(R"(<{0} src="{1}" dst="{2}">{3}</{0}>)", tag, from, to, uses));
  }

  /// A <route> goes both ways, and a <bypassRoute> only one.
  void write_routes(int node, std::string_view tag) {
    for (const auto& [ends, path] : node_.routes) {
      write_route(tag, host_id(node, ends.first), host_id(node, ends.second), link_uses(path, node));
      if (tag == "route") continue;
      NodeDesign::Path back(path.rbegin(), path.rend());
      for (NodeDesign::Crossing& crossing : back) crossing.up = !crossing.up;
      write_route(tag, host_id(node, ends.second), host_id(node, ends.first), link_uses(back, node));
    }
  }

  /// The gateway of a zone Z is the router Z-switch.
  void write_zone_route(const std::string& from, const std::string& to, const std::string& gateway,
                        const std::string& use) {
    line(fmt::format(R"(<zoneRoute src="{0}" dst="{1}" gw_src="{0}-switch" gw_dst="{2}-switch">{3}</zoneRoute>)", from,
                     to, gateway, use));
  }

  /// A star of NICs, which the routes inside each node bypass. It has the shortest routes, but room for only one link
  /// between a GPU and the switch.
  void write_star(const std::string& id, int first, int end) {
    open_zone(id, "Cluster");
    if (end - first < spec_.nodes) line(fmt::format(R"(<router id="{}-switch"/>)", id));
    for (int node = first; node < end; ++node) {
      write_gpus(node);
      write_nics(node);
      for (int gpu = 0; gpu < node_.gpus(); ++gpu) {
        line(fmt::format(R"(<host_link id="{0}" up="{1}_UP" down="{1}_DOWN"/>)", host_id(node, gpu),
                         nic_id(node, node_.nic_of[gpu])));
      }
    }
    if (node_.gpus() > 1) line("<!-- Inside a node, these routes take the place of the NICs. -->");
    for (int node = first; node < end; ++node) write_routes(node, "bypassRoute");
    close("</zone>");
  }

  /// A zone per node, with a route from each GPU to the zone's one gateway. A single NIC comes after that gateway;
  /// several must come before it.
  void write_node_zones(const std::string& id, int first, int end) {
    open_zone(id, "Floyd");
    line(fmt::format(R"(<zone id="{0}-hub" routing="Full"><router id="{0}-switch"/></zone>)", id));
    for (int node = first; node < end; ++node) {
      const std::string zone = fmt::format("n{}", node);
      open_zone(zone, "Full");
      write_gpus(node);
      write_nics(node);
      line(fmt::format(R"(<router id="{}-switch"/>)", zone));
      write_routes(node, "route");
      for (int gpu = 0; gpu < node_.gpus(); ++gpu) {
        const std::string nic = nics_ > 1 ? link_use(nic_id(node, node_.nic_of[gpu]), true) : "";
        write_route("route", host_id(node, gpu), zone + "-switch", link_uses(node_.to_nic[gpu], node) + nic);
      }
      close("</zone>");
      write_zone_route(zone, id + "-hub", id, nics_ > 1 ? write_filler(zone) : link_use(nic_id(node, 0), true));
    }
    close("</zone>");
  }

  void write_switch(const std::string& id, int first, int end) {
    if (over_pcie_) return write_node_zones(id, first, end);
    write_star(id, first, end);
  }

  int nodes_per_leaf() const {
    constexpr int usual_most_per_switch = 32;
    const int per_switch = spec_.nodes_per_switch.value_or(std::min((spec_.nodes + 1) / 2, usual_most_per_switch));
    const int leaves = (spec_.nodes + per_switch - 1) / per_switch;
    if (leaves >= 2 && leaves <= most_switches) return per_switch;
    throw InputError({.key = "--nodes-per-switch"},
                     fmt::format("this gives {}, and oversubscription needs 2 to {}; change it",
                                 counted(leaves, "switch", "switches"), most_switches));
  }

  std::string write_uplink(int leaf, int nodes) {
    const std::string id = fmt::format("uplink{}", leaf);
    write_link(id, {nodes * nics_ * nic_rate_ / spec_.oversubscription}, 0);
    return link_use(id, true);
  }

  void write_leaves(int per_switch) {
    open_zone("cluster", "Floyd");
    line(R"(<zone id="spine" routing="Full"><router id="spine-switch"/></zone>)");
    for (int leaf = 0; leaf * per_switch < spec_.nodes; ++leaf) {
      const std::string zone = fmt::format("leaf{}", leaf);
      write_switch(zone, leaf * per_switch, std::min(spec_.nodes, (leaf + 1) * per_switch));
      write_zone_route(zone, "spine", "spine",
                       spec_.oversubscription == 1 ? write_filler(zone) : write_uplink(leaf, per_switch));
    }
    close("</zone>");
  }

  const ClusterSpec& spec_;
  const NodeDesign& node_;
  double nic_rate_;
  int nics_;
  bool over_pcie_;  ///< Whether routes between nodes include the links between a GPU and its NIC.
  double speed_ = 0;
  double memory_ = 0;
  bool c2c_ = false;
  std::string profile_;
  std::string out_;
  std::string links_;
  std::size_t top_zone_start_ = 0;
  std::size_t depth_ = 0;
  std::int64_t tags_ = 0;
};

}  // namespace

std::string cluster_xml(const ClusterSpec& spec, const NodeDesign& node) {
  if (spec.nodes < 1 || spec.nodes > limits::gpus / node.gpus()) {
    throw InputError({.key = "--nodes"}, fmt::format("the limit is {} GPUs; give 1 to {} nodes of {}", limits::gpus,
                                                     limits::gpus / node.gpus(), node.gpus()));
  }
  if (!(spec.oversubscription >= 1 && spec.oversubscription <= 1e6)) {
    throw InputError({.key = "--oversubscription"}, "give a ratio from 1 to a million, such as 4 for 4:1");
  }
  return ClusterWriter(spec, node).write();
}

}  // namespace bubblesim::platform
