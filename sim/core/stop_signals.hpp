#pragma once

#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

namespace bubblesim::inline core {

/// While it lives, these signals only ask for a stop.
class StopSignals {
 public:
  explicit StopSignals(const std::vector<int>& signals) {
    stop_requested = false;
    for (const int number : signals) before_.emplace_back(number, std::signal(number, request_stop));
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() {
    for (const auto& [number, handler] : before_) std::signal(number, handler);
  }

  static bool requested() { return stop_requested; }

 private:
  static void request_stop(int /*number*/) { stop_requested = true; }

  static inline std::atomic<bool> stop_requested = false;
  std::vector<std::pair<int, void (*)(int)>> before_;
};

}  // namespace bubblesim::inline core
