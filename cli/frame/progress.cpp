#include "cli/frame/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

namespace bubblesim {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(const char* items, int done, int total, Pace pace)
    : items_(items),
      pace_(pace),
      shown_(isatty(STDERR_FILENO) != 0 && done < total),
      done_before_(done),
      done_(done),
      total_(total) {
  if (shown_) draw();
}

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs(wipe_line, stderr);
}

void ProgressBar::advance() {
  ++done_;
  if (shown_ && (done_ == total_ || Clock::now() - drawn_ > std::chrono::milliseconds(100))) draw();
}

void ProgressBar::draw() {
  constexpr std::size_t width = 30;
  drawn_ = Clock::now();
  std::string line =
      fmt::format("[{:<{}}] {}/{} {}", std::string(width * done_ / total_, '#'), width, done_, total_, items_);
  if (pace_ == Pace::even && done_ > done_before_) {
    const double spent = std::chrono::duration<double>(drawn_ - started_).count();
    const auto left = std::lround(spent / (done_ - done_before_) * (total_ - done_));
    line += fmt::format(", about {}:{:02} left", left / 60, left % 60);
  }
  std::fputs((wipe_line + line).c_str(), stderr);
}

}  // namespace bubblesim
