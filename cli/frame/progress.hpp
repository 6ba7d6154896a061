#pragma once

#include <chrono>

namespace bubblesim {

/// A bar on standard error, if that is a terminal. It is wiped when this object goes.
class ProgressBar {
 public:
  /// At an even pace, the bar also shows the time left.
  enum class Pace { even, uneven };

  ProgressBar(const char* items, int done, int total, Pace pace);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void advance();
  int done() const { return done_; }

 private:
  using Clock = std::chrono::steady_clock;
  void draw();

  const char* items_;
  Pace pace_;
  bool shown_;
  int done_before_, done_, total_;
  Clock::time_point started_ = Clock::now(), drawn_;
};

}  // namespace bubblesim
