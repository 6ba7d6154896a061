#pragma once

#include <chrono>
#include <string>

namespace bubblesim {

/// A line on standard error, if that is a terminal. Each text replaces the last, which is wiped when this object goes.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  void show(const std::string& text);

 private:
  bool on_terminal_;
  bool shown_ = false;
};

/// Of a sweep's points, with the time left.
class ProgressBar {
 public:
  ProgressBar(int done, int total);

  void advance();
  int done() const { return done_; }

 private:
  using Clock = std::chrono::steady_clock;
  void draw();

  StatusLine line_;
  int done_before_, done_, total_;
  Clock::time_point started_ = Clock::now(), drawn_;
};

}  // namespace bubblesim
