#include "sim/platform/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/limits.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/platform/xml_tree.hpp"

namespace bubblesim::platform {
namespace {

constexpr double usual_intra_latency = 4e-6;
constexpr double usual_network_latency = 6e-6;
constexpr double usual_nic_rate = 12.5e9;

Place flag(const char* name) { return {.key = name}; }

std::string host_id(int node, int gpu) { return fmt::format("n{}g{}", node, gpu); }

std::string link_id(const NodeDesign::NodeLink& link, int node) {
  return fmt::format("{}-n{}{}{}", link.kind, node, link.suffix.empty() ? "" : "-", link.suffix);
}

/// Writes lines of XML, and refuses to pass the size of file that can be read back.
class ClusterWriter {
 public:
  ClusterWriter(const ClusterSpec& spec, const NodeDesign& node) : spec_(spec), node_(node) {
    const ProfileFile file = load_profile(spec.gpu, flag("--gpu"));
    speed_ = spec.speed.value_or(file.profile.peak_flops);
    memory_ = spec.memory.value_or(file.profile.memory_bytes);
    if (speed_ < 1) throw InputError(flag("--speed"), "the GPU needs a speed above zero; give one such as 312Tf");
    if (memory_ < 1) throw InputError(flag("--memory"), "the GPU needs a memory above zero; give one such as 80GiB");
    // The XML may be saved anywhere, and a profile's path starts from there.
    const bool built_in = preset_text("platforms/gpus", file.profile.name, ".yaml").has_value();
    profile_ = built_in ? file.profile.name : std::filesystem::absolute(spec.gpu).lexically_normal().string();
  }

  std::string write() {
    out_ = "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n";
    out_ += xml_comment(spec_.notes);
    open(R"(<platform version="4.1">)");
    if (spec_.nodes == 1) {
      open(R"(<zone id="cluster" routing="Full">)");
      write_gpus(0);
      write_routes(0, "route");
      close("</zone>");
    } else if (spec_.oversubscription == 1) {
      write_switch("cluster", 0, spec_.nodes);
    } else {
      write_leaves();
    }
    close("</platform>");
    return std::move(out_);
  }

 private:
  void line(const std::string& text) {
    out_.append(2 * depth_, ' ').append(text).append("\n");
    tags_ += std::ranges::count(text, '<');
    if (std::ssize(out_) <= limits::file_bytes && tags_ < most_xml_tags - 100) return;
    throw InputError(flag("--nodes"), fmt::format("the XML would pass the file limit of {}; use fewer or smaller nodes",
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
  double nic_rate() const { return spec_.nic_rate.value_or(usual_nic_rate); }
  int nics() const { return std::ranges::max(node_.nic_of) + 1; }

  void write_link(const std::string& id, double rate, double latency, bool estimated = false) {
    line(fmt::format(R"(<link id="{}" bandwidth="{:.10g}GBps" latency="{:.10g}us" sharing_policy="SPLITDUPLEX"{})", id,
                     rate / 1e9, latency * 1e6,
                     estimated ? R"(><prop id="rate_source" value="estimate"/></link>)" : "/>"));
  }

  void write_gpus(int node) {
    for (int gpu = 0; gpu < node_.gpus(); ++gpu) {
      line(fmt::format(R"(<host id="{}" speed="{:.10g}Tf"><prop id="gpu" value="{}"/>)"
                       R"(<prop id="memory" value="{:.12g}GiB"/><prop id="node" value="n{}"/></host>)",
                       host_id(node, gpu), speed_ / 1e12, xml_escaped(profile_), memory_ / 0x1p30, node));
    }
    for (const NodeDesign::NodeLink& link : node_.links)
      write_link(link_id(link, node), link.rate, link.latency, link.estimated);
  }

  void write_nics(int node) {
    for (int nic = 0; nic < nics(); ++nic) {
      write_link(fmt::format("nic-n{}-{}", node, nic), nic_rate(),
                 spec_.network_latency.value_or(usual_network_latency) / 2);
    }
    for (int gpu = 0; gpu < node_.gpus(); ++gpu) {
      line(fmt::format(R"(<host_link id="{0}" up="nic-n{1}-{2}_UP" down="nic-n{1}-{2}_DOWN"/>)", host_id(node, gpu),
                       node, node_.nic_of[gpu]));
    }
  }

  void write_route(std::string_view tag, int node, int from, int to,
                   const std::vector<NodeDesign::Crossing>& crossings) {
    std::string text = fmt::format(R"(<{} src="{}" dst="{}">)", tag, host_id(node, from), host_id(node, to));
    for (const NodeDesign::Crossing& crossing : crossings) {
      text += fmt::format(R"(<link_ctn id="{}" direction="{}"/>)", link_id(node_.links[crossing.link], node),
                          crossing.up ? "UP" : "DOWN");
    }
    line(fmt::format("{}</{}>", text, tag));
  }

  /// A <route> goes both ways, and a <bypassRoute> only one.
  void write_routes(int node, std::string_view tag) {
    for (const auto& [ends, crossings] : node_.routes) {
      write_route(tag, node, ends.first, ends.second, crossings);
      if (tag == "route") continue;
      std::vector<NodeDesign::Crossing> back(crossings.rbegin(), crossings.rend());
      for (NodeDesign::Crossing& crossing : back) crossing.up = !crossing.up;
      write_route(tag, node, ends.second, ends.first, back);
    }
  }

  /// A star of NICs, which the routes inside each node bypass. No other form has several NICs per node and loads in
  /// linear time.
  void write_switch(const std::string& id, int first, int end) {
    open(fmt::format(R"(<zone id="{}" routing="Cluster">)", id));
    if (end - first < spec_.nodes) line(fmt::format(R"(<router id="{}-switch"/>)", id));
    for (int node = first; node < end; ++node) {
      write_gpus(node);
      write_nics(node);
    }
    if (node_.gpus() > 1) line("<!-- Inside a node, these routes take the place of the NICs. -->");
    for (int node = first; node < end; ++node) write_routes(node, "bypassRoute");
    close("</zone>");
  }

  void write_leaves() {
    constexpr int usual_most_per_switch = 32;
    const int per_switch = spec_.nodes_per_switch.value_or(std::min((spec_.nodes + 1) / 2, usual_most_per_switch));
    const int leaves = (spec_.nodes + per_switch - 1) / per_switch;
    if (leaves < 2 || leaves > most_switches) {
      throw InputError(flag("--nodes-per-switch"),
                       fmt::format("this gives {}, and oversubscription needs 2 to {}; change it",
                                   counted(leaves, "switch", "switches"), most_switches));
    }
    open(R"(<zone id="cluster" routing="Floyd">)");
    for (int leaf = 0; leaf < leaves; ++leaf) {
      write_switch(fmt::format("leaf{}", leaf), leaf * per_switch, std::min(spec_.nodes, (leaf + 1) * per_switch));
    }
    line(R"(<zone id="spine" routing="Full"><router id="spine-switch"/></zone>)");
    const double uplink_rate = per_switch * nics() * nic_rate() / spec_.oversubscription;
    for (int leaf = 0; leaf < leaves; ++leaf) write_link(fmt::format("uplink{}", leaf), uplink_rate, 0);
    for (int leaf = 0; leaf < leaves; ++leaf) {
      line(fmt::format(R"(<zoneRoute src="leaf{0}" dst="spine" gw_src="leaf{0}-switch" gw_dst="spine-switch">)"
                       R"(<link_ctn id="uplink{0}" direction="UP"/></zoneRoute>)",
                       leaf));
    }
    close("</zone>");
  }

  const ClusterSpec& spec_;
  const NodeDesign& node_;
  double speed_ = 0;
  double memory_ = 0;
  std::string profile_;
  std::string out_;
  std::size_t depth_ = 0;
  std::int64_t tags_ = 0;
};

/// How many of a GPU's NVLinks make up one link of a node.
double nvlinks_in_link(IntraNode kind, int gpus, const GpuLinks& links) {
  if (kind == IntraNode::cube_mesh) return 1;
  if (kind != IntraNode::mesh) return links.nvlinks;
  const double per_peer = links.nvlinks / std::max(1.0, gpus - 1.0);
  // A board that is built as a mesh leaves the links to absent GPUs idle.
  return links.intra_node == IntraNode::mesh ? std::min(1.0, per_peer) : per_peer;
}

}  // namespace

LinkRates link_rates(const ClusterSpec& spec, const GpuLinks& links) {
  const double pcie = spec.pcie_rate.value_or(links.pcie_rate);
  return {links.nvlink_rate,
          pcie,
          spec.bridge_rate.value_or(bridge_share_of_pcie * pcie),
          spec.intra_latency.value_or(usual_intra_latency),
          !spec.pcie_rate,
          !spec.bridge_rate};
}

std::vector<int> shared_nics(const ClusterSpec& spec, int gpus) {
  const int nics = spec.nics.value_or(1);
  if (nics < 1 || nics > gpus) {
    throw InputError(flag("--nics"), fmt::format("a GPU uses one NIC; give 1 to {}, and add up the rates of NICs that "
                                                 "serve one GPU",
                                                 gpus));
  }
  std::vector<int> nic_of(gpus);
  for (int gpu = 0; gpu < gpus; ++gpu) nic_of[gpu] = gpu * nics / gpus;
  return nic_of;
}

std::string cluster_xml(const ClusterSpec& spec, const NodeDesign& node) {
  if (spec.nodes < 1 || spec.nodes > limits::gpus / node.gpus()) {
    throw InputError(flag("--nodes"), fmt::format("the limit is {} GPUs; give 1 to {} nodes of {}", limits::gpus,
                                                  limits::gpus / node.gpus(), node.gpus()));
  }
  if (!(spec.oversubscription >= 1 && spec.oversubscription <= 1e6)) {
    throw InputError(flag("--oversubscription"), "give a ratio from 1 to a million, such as 4 for 4:1");
  }
  return ClusterWriter(spec, node).write();
}

std::string generate_platform(const ClusterSpec& spec) {
  const GpuLinks links = load_profile(spec.gpu, flag("--gpu")).links;
  const IntraNode kind = spec.intra_node.value_or(links.intra_node);
  const int most = kind == IntraNode::cube_mesh ? 8 : most_gpus_per_node;
  if (spec.gpus_per_node < 1 || spec.gpus_per_node > most) {
    throw InputError(flag("--gpus-per-node"),
                     fmt::format("with --intra-node {}, give 1 to {} GPUs", name_of(intra_node_names, kind), most));
  }
  LinkRates rates = link_rates(spec, links);
  if (kind == IntraNode::pcie) {
    if (spec.intra_rate && spec.pcie_rate && *spec.intra_rate != *spec.pcie_rate) {
      throw InputError(flag("--intra-rate"), "in a PCIe node this is the same as --pcie-rate; give only one");
    }
    rates.pcie = spec.intra_rate.value_or(rates.pcie);
    rates.pcie_estimated = !spec.intra_rate && !spec.pcie_rate;
    rates.bridge = spec.bridge_rate.value_or(bridge_share_of_pcie * rates.pcie);
  } else {
    rates.nvlink = spec.intra_rate.value_or(links.nvlink_rate * nvlinks_in_link(kind, spec.gpus_per_node, links));
    if (rates.nvlink == 0) {
      throw InputError(flag("--intra-node"),
                       fmt::format("{} has no NVLink; choose pcie, or give --intra-rate", in_quotes(spec.gpu)));
    }
  }
  NodeDesign node = design_node(usual_wiring(kind, spec.gpus_per_node, 1), rates);
  node.nic_of = shared_nics(spec, node.gpus());
  return cluster_xml(spec, node);
}

}  // namespace bubblesim::platform
