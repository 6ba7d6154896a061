#pragma once

#include <string>
#include <vector>

namespace bubblesim::importer {

/// What lies between two devices, nearest first. `nvlink` hides the PCIe path.
enum class Path { self, nvlink, one_switch, several_switches, host_bridge, one_socket, two_sockets };

/// The table that `nvidia-smi topo -m` prints, or `rocm-smi --showtopo` in its terms.
struct TopoMatrix {
  struct Cell {
    Path path = Path::self;
    int nvlinks = 0;
    bool operator==(const Cell&) const = default;
  };

  int gpus = 0;
  std::vector<std::string> nics;
  std::vector<std::vector<Cell>> cells;  ///< A row per GPU: the GPUs, then the NICs.
  std::vector<std::string> affinities;   ///< Per GPU: what names its CPUs or its NUMA node. May be empty.
  bool from_rocm = false;                ///< Its links, one per pair at most, are XGMI.
};

/// Finds the table among other lines. Throws InputError, with the line, if it is incomplete or contradicts itself.
TopoMatrix parse_topo_matrix(const std::string& text, const std::string& file);

}  // namespace bubblesim::importer
