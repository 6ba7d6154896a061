#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/names.hpp"

namespace bubblesim {

/// What flows compete for. Each direction of a SPLITDUPLEX link is one, with _UP or _DOWN after its id.
struct Link {
  std::string id;
  double rate = 0;
  double latency = 0;
  bool shared = true;      ///< False for FATPIPE, where every flow gets the whole rate.
  bool estimated = false;  ///< Nobody measured or stated its rate.

  /// The id as the XML has it, without the direction.
  std::string declared_id() const {
    return id.ends_with("_UP") || id.ends_with("_DOWN") ? id.substr(0, id.rfind('_')) : id;
  }
};

struct Route {
  std::vector<int> links;  ///< Indexes into `Network::links()`, in order.
  double latency = 0;
  double rate = 0;  ///< What a flow gets alone.

  double seconds(double bytes) const { return latency + bytes / rate; }
};

struct Flow {
  int from = 0, to = 0;  ///< GPUs.
  double share = 1;
};

/// How a transfer's flows are laid out. Messages and all-to-alls are `direct`. NVLS is reduction inside an NVSwitch.
enum class Algorithm : std::uint8_t { direct, ring, tree, nvls, nvls_tree };
constexpr std::array<Named<Algorithm>, 5> algorithm_names{{{"direct", Algorithm::direct},
                                                           {"ring", Algorithm::ring},
                                                           {"tree", Algorithm::tree},
                                                           {"nvls", Algorithm::nvls},
                                                           {"nvls-tree", Algorithm::nvls_tree}}};

/// A platform's links and routes, with what-ifs applied. The engine provides it.
class Network {
 public:
  virtual ~Network() = default;
  virtual const std::vector<Link>& links() const = 0;
  /// Between two different GPUs. The reference stays valid. Throws InputError if the platform has no such route.
  virtual const Route& route(int from, int to) = 0;
};

}  // namespace bubblesim
