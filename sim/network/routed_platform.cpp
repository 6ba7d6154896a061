#include "sim/network/routed_platform.hpp"

#include "sim/network/rings.hpp"

namespace bubblesim {

const std::vector<Flow>& RoutedPlatform::rings(const std::vector<int>& gpus) {
  auto known = rings_.find(gpus);
  if (known == rings_.end()) known = rings_.emplace(gpus, network::ring_edges(gpus, platform_, *this)).first;
  return known->second;
}

}  // namespace bubblesim
