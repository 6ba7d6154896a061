#pragma once

#include <random>

namespace bubblesim::model {

/// Random choices for searches: the same sequence in every run, with any standard library.
class Random {
 public:
  /// From 0 to `count` - 1.
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  /// From 0 up to 1.
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  int sign() { return 2 * below(2) - 1; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace bubblesim::model
