#pragma once

#include <chrono>

namespace bubblesim {

/// A bar on standard error, if that is a terminal. It is wiped when this object goes.
class ProgressBar {
 public:
  ProgressBar(int done, int total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void advance();
  int done() const { return done_; }

 private:
  using Clock = std::chrono::steady_clock;
  void draw();

  bool shown_;
  int done_before_, done_, total_;
  Clock::time_point started_ = Clock::now(), drawn_;
};

}  // namespace bubblesim
