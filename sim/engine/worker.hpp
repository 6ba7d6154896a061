#pragma once

#include <cstdint>

#include "sim/core/channel.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::engine {

/// What the engine asks its worker. Each answer starts with a Reply.
enum class Query : std::uint8_t { routes, run };
enum class Reply : std::uint8_t {
  done,
  refused,    ///< Bad input; a message follows.
  failed,     ///< Anything else; a message follows.
  exhausted,  ///< The worker's clock has run out, and a new worker must answer.
};

/// A route as it is sent. The links of all routes follow their heads.
struct RouteHead {
  std::ptrdiff_t links = 0;
  double latency = 0, rate = 0;
};

/// A link as it travels, with the length of its id.
struct LinkHead {
  std::size_t id_length = 0;
  double rate = 0, latency = 0;
  bool shared = false, estimated = false;
};

/// The child's side of an Engine: loads the platform, sends its links, and answers requests until the socket closes.
void serve_engine(const Platform& platform, const Descriptor& socket);

/// Differs for every pair of ends, `host_memory` included.
constexpr std::int64_t route_key(int from, int to) { return std::int64_t{from} * (std::int64_t{1} << 32) + to; }

InputError no_route(const Platform& platform, int from, int to);

}  // namespace bubblesim::engine
