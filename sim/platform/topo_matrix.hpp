#pragma once

#include <string>
#include <vector>

namespace bubblesim::platform {

/// The table that `nvidia-smi topo -m` prints.
struct TopoMatrix {
  /// What lies between two devices, nearest first. `nvlink` hides the PCIe path.
  enum class Path { self, nvlink, one_switch, several_switches, host_bridge, one_socket, two_sockets };
  struct Cell {
    Path path = Path::self;
    int nvlinks = 0;
    bool operator==(const Cell&) const = default;
  };

  int gpus = 0;
  std::vector<std::string> nics;
  std::vector<std::vector<Cell>> cells;  ///< A row per GPU: the GPUs, then the NICs.
};

/// Finds the table among other lines. Throws InputError, with the line, if it is incomplete or contradicts itself.
TopoMatrix parse_topo_matrix(const std::string& text, const std::string& file);

}  // namespace bubblesim::platform
