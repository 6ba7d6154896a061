#include "cli/frame/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace bubblesim {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

StatusLine::StatusLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

StatusLine::~StatusLine() {
  if (shown_) std::fputs(wipe_line, stderr);
}

void StatusLine::show(const std::string& text) {
  shown_ = on_terminal_;
  if (shown_) std::fputs((wipe_line + text).c_str(), stderr);
}

ProgressBar::ProgressBar(int done, int total) : done_before_(done), done_(done), total_(total) {
  if (done < total) draw();
}

void ProgressBar::advance() {
  ++done_;
  if (done_ == total_ || Clock::now() - drawn_ > std::chrono::milliseconds(100)) draw();
}

void ProgressBar::draw() {
  constexpr std::size_t width = 30;
  drawn_ = Clock::now();
  std::string line =
      fmt::format("[{:<{}}] {}/{} points", std::string(width * done_ / total_, '#'), width, done_, total_);
  if (done_ > done_before_) {
    const double spent = std::chrono::duration<double>(drawn_ - started_).count();
    const auto left = std::lround(spent / (done_ - done_before_) * (total_ - done_));
    line += fmt::format(", about {}:{:02} left", left / 60, left % 60);
  }
  line_.show(line);
}

}  // namespace bubblesim
