#pragma once

#include <chrono>
#include <string>

namespace bubblesim::frame {

/// A line on standard error, if that is a terminal. Each text replaces the last, which is wiped when this object goes.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  void show(const std::string& text);

 private:
  bool shown_ = false;
};

/// Of a sweep's points, with the time left.
class ProgressBar {
 public:
  /// The time left is judged by what has been done since the first call.
  void show(int done, int total);

 private:
  using Clock = std::chrono::steady_clock;

  StatusLine line_;
  int done_before_ = -1;
  Clock::time_point started_, drawn_;
};

}  // namespace bubblesim::frame
