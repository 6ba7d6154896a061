#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim {

/// A platform with its links and routes: all that pricing a transfer needs. The engine is one.
class RoutedPlatform : public Network {
 public:
  explicit RoutedPlatform(Platform platform) : platform_(std::move(platform)) {}

  const Platform& platform() const { return platform_; }
  /// `ring_edges` of these GPUs, remembered.
  const std::vector<Flow>& rings(const std::vector<int>& gpus);

 private:
  Platform platform_;
  std::map<std::vector<int>, std::vector<Flow>> rings_;
};

}  // namespace bubblesim
