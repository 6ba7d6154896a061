#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/platform/gpu_profile.hpp"
#include "sim/platform/stack_file.hpp"

namespace bubblesim::platform {

/// How the GPUs of one node are joined.
enum class IntraNode { nvswitch, cube_mesh, nvlink_pairs, pcie, mesh };
inline constexpr std::array<Named<IntraNode>, 5> intra_node_names{{{"nvswitch", IntraNode::nvswitch},
                                                                   {"cube-mesh", IntraNode::cube_mesh},
                                                                   {"mesh", IntraNode::mesh},
                                                                   {"nvlink-pairs", IntraNode::nvlink_pairs},
                                                                   {"pcie", IntraNode::pcie}}};

/// A GPU type's ports, from which platforms are generated. Rates are per direction, as transfers reach them.
struct GpuLinks {
  IntraNode intra_node = IntraNode::pcie;  ///< The usual way to join it.
  int nvlinks = 0;
  double nvlink_rate = 0;  ///< Of one NVLink.
  double pcie_rate = 24e9;
  bool p2p = true;      ///< Whether PCIe peers reach each other without host memory.
  double c2c_rate = 0;  ///< Of NVLink-C2C to its CPU; 0 if copies to host memory take its PCIe slot.
};

/// A GPU profile as its YAML file gives it. Speed and memory are 0 where it leaves them to the host.
struct ProfileFile {
  GpuProfile profile;
  std::string description;
  double flops_per_byte = 0;  ///< Gives the memory bandwidth from the speed, where the file has none.
  GpuLinks links;

  /// The profile of a host with this speed and memory.
  GpuProfile for_host(double peak_flops, double memory_bytes) const;
};

/// Keys that the text leaves out come from its `stack`, from its `base`, a built-in profile, or else from the defaults.
ProfileFile parse_profile(const std::string& text, const std::string& file);

/// A built-in profile, whatever the case and spaces, or the file at that path. A relative path starts at `folder`.
ProfileFile load_profile(const std::string& name_or_path, const Place& place = {}, const std::string& folder = "");

std::vector<std::string> profile_names();

}  // namespace bubblesim::platform
