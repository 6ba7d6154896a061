#include "sim/network/routed_platform.hpp"

#include "sim/network/algorithms.hpp"
#include "sim/network/rings.hpp"

namespace bubblesim {

const std::vector<Flow>& RoutedPlatform::rings(const std::vector<int>& gpus) {
  const std::lock_guard lock(*mutex_);
  auto known = rings_.find(gpus);
  if (known == rings_.end())
    known = rings_.emplace(gpus, network::ring_edges(network::channels_of(gpus, platform_, *this))).first;
  return known->second;
}

const network::CollectiveAlgorithms& RoutedPlatform::algorithms(Collective kind, const network::Groups& groups) {
  std::unique_lock lock(*mutex_);
  auto& known = algorithms_[{kind, groups}];
  if (known) return *known;
  lock.unlock();
  auto made = std::make_shared<const network::CollectiveAlgorithms>(*this, kind, groups);
  lock.lock();
  if (!known) known = std::move(made);
  return *known;
}

}  // namespace bubblesim
