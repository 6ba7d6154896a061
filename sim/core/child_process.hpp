#pragma once

#include <functional>
#include <string>

#include "sim/core/descriptor.hpp"

namespace bubblesim::inline core {

/// A forked process that talks to its parent over a socket. It inherits no other descriptor but the standard three,
/// and is killed when this object or the parent goes.
class ChildProcess {
 public:
  /// Runs `body` with the child's end of the socket. The child leaves with `_exit` when `body` returns or throws.
  explicit ChildProcess(const std::function<void(const Descriptor&)>& body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  const Descriptor& socket() const { return socket_; }

  /// Waits for a child whose socket has closed, and says how it ended: "was killed by signal 9 (Killed)".
  std::string cause_of_death();
  /// After that, the signal that ended it, or 0.
  int signal() const { return signal_; }

 private:
  Descriptor socket_;
  int pid_ = -1;
  int parent_ = -1;
  int signal_ = 0;
};

}  // namespace bubblesim::inline core
