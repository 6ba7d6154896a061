#include "cli/frame/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace bubblesim::frame {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

StatusLine::~StatusLine() {
  if (shown_) std::fputs(wipe_line, stderr);
}

void StatusLine::show(const std::string& text) {
  shown_ = isatty(STDERR_FILENO) != 0;
  if (shown_) std::fputs((wipe_line + text).c_str(), stderr);
}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Ticker::set(std::string text) {
  const std::lock_guard lock(mutex_);
  text_ = std::move(text);
  if (!thread_.joinable()) thread_ = std::thread(&Ticker::tick, this);
}

void Ticker::tick() {
  using namespace std::chrono_literals;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  StatusLine line;
  std::unique_lock lock(mutex_);
  for (auto next = made_ + 500ms; !ending_.wait_until(lock, next, [&] { return ended_; });
       next = std::chrono::steady_clock::now() + (terminal ? 100ms : 5000ms)) {
    line.show(text_);
    if (!terminal) std::fputs((text_ + '\n').c_str(), stderr);
  }
}

void ProgressBar::show(int done, int total) {
  constexpr std::size_t width = 30;
  const Clock::time_point now = Clock::now();
  if (done_before_ < 0) {
    done_before_ = done;
    started_ = now;
  }
  if (done_before_ == total || (done < total && now - drawn_ < std::chrono::milliseconds(100))) return;
  drawn_ = now;
  std::string line = fmt::format("[{:<{}}] {}/{} points", std::string(width * done / total, '#'), width, done, total);
  if (done > done_before_) {
    const double spent = std::chrono::duration<double>(now - started_).count();
    const auto left = std::lround(spent / (done - done_before_) * (total - done));
    line += fmt::format(", about {}:{:02} left", left / 60, left % 60);
  }
  line_.show(line);
}

}  // namespace bubblesim::frame
