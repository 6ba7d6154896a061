#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

namespace network {
class CollectiveAlgorithms;
}

/// A platform with its links and routes: all that pricing a transfer needs. The engine is one.
class RoutedPlatform : public Network {
 public:
  explicit RoutedPlatform(Platform platform) : platform_(std::move(platform)) {}

  const Platform& platform() const { return platform_; }
  /// Changes the constants of a GPU type. Its links and its memory must stay.
  void set_profile(int type, const GpuProfile& profile) {
    if (profile.collectives != platform_.types[type].collectives) algorithms_.clear();
    platform_.types[type] = profile;
  }
  /// The edges of these GPUs' rings, remembered.
  const std::vector<Flow>& rings(const std::vector<int>& gpus);
  /// The ways in which the groups can run that collective side by side, remembered.
  const network::CollectiveAlgorithms& algorithms(Collective kind, const std::vector<std::vector<int>>& groups);

 private:
  Platform platform_;
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();  ///< For the two maps.
  std::map<std::vector<int>, std::vector<Flow>> rings_;
  std::map<std::pair<Collective, std::vector<std::vector<int>>>, std::shared_ptr<const network::CollectiveAlgorithms>>
      algorithms_;
};

}  // namespace bubblesim
