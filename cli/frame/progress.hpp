#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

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

/// Shows the latest text on standard error from half a second after it is made, however long the work then keeps
/// silent. Where that is no terminal, it writes a line every few seconds.
class Ticker {
 public:
  Ticker() = default;
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker();

  void set(std::string text);

 private:
  void tick();

  std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;
  std::string text_;
  std::thread thread_;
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
