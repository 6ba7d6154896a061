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

/// In place of a GPU at one end of a route: the host memory of the GPU at the other.
constexpr int host_memory = -1;

struct Flow {
  int from = 0, to = 0;  ///< GPUs, or `host_memory` at one end.
  double share = 1;

  /// The GPU that sends, or that reads from host memory.
  int active_gpu() const { return from == host_memory ? to : from; }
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
  /// Those that the platform declares. The first route to or from host memory appends the links that are assumed for
  /// GPUs without a declared way there; references to links stay valid.
  virtual const std::vector<Link>& links() const = 0;
  /// Between two different GPUs, or one and `host_memory`. The reference stays valid. Throws InputError if the platform
  /// has no such route.
  virtual const Route& route(int from, int to) = 0;
  /// Says that the routes of these flows will be asked for, which may be quicker all at once.
  virtual void prepare_routes(const std::vector<Flow>& /*flows*/) {}
};

}  // namespace bubblesim
