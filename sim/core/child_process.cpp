#include "sim/core/child_process.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace bubblesim::inline core {

ChildProcess::ChildProcess(const std::function<void(const Descriptor&)>& body) : parent_(getpid()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a socket to a worker");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  std::fflush(nullptr);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (pid_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent_) _exit(1);
  const int kept = 3;
  dup2(theirs.get(), kept);
  closefrom(kept + 1);
  try {
    body(Descriptor(kept));
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

ChildProcess::~ChildProcess() {
  if (pid_ <= 0 || getpid() != parent_) return;
  kill(pid_, SIGKILL);
  cause_of_death();
}

std::string ChildProcess::cause_of_death() {
  int status = 0;
  while (pid_ > 0 && waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  signal_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal_ != 0) return fmt::format("was killed by signal {} ({})", signal_, strsignal(signal_));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace bubblesim::inline core
