#pragma once

#include <bit>
#include <cstdint>

namespace bubblesim::inline core {

/// Sixty-four bits that tell one sequence of numbers from others.
class Digest {
 public:
  Digest& mix(std::uint64_t value) {
    // SplitMix64's finaliser (Steele et al., OOPSLA 2014).
    value += bits_ * 0xd1342543de82ef95 + 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    bits_ = value ^ value >> 31;
    return *this;
  }
  Digest& mix_real(double value) { return mix(std::bit_cast<std::uint64_t>(value)); }
  std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace bubblesim::inline core
