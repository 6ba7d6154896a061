#include "sim/core/process_pool.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <memory>
#include <system_error>

#include "sim/core/child_process.hpp"

namespace bubblesim::inline core {
namespace {

void serve_items(const PoolWork& work, const Descriptor& socket) {
  // In a group of its own, a worker and its children miss the terminal's Ctrl-C, and can be waited for together.
  setpgid(0, 0);
  for (int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  std::signal(SIGTTOU, SIG_IGN);
  Channel channel(socket);
  channel.send(getpid());
  for (int item = 0; socket.read_all(&item, sizeof item);) work.answer(item, channel);
}

class PoolWorker {
 public:
  explicit PoolWorker(const PoolWork& work)
      : process_(std::make_unique<ChildProcess>([&](const Descriptor& socket) { serve_items(work, socket); })) {
    if (!process_->socket().read_all(&group_, sizeof group_)) group_ = 0;
  }
  /// Its children die with it, and pass to this process, which is their subreaper.
  ~PoolWorker() {
    process_.reset();
    while (group_ > 0 && (waitpid(-group_, nullptr, 0) > 0 || errno == EINTR)) {
    }
  }

  int socket() const { return process_->socket().get(); }

  /// If the worker is dead, `collect` finds out.
  void take_next(std::deque<int>& waiting) {
    item_ = waiting.front();
    waiting.pop_front();
    process_->socket().write_all({reinterpret_cast<const char*>(&item_), sizeof item_});
  }

  /// Takes the next item first, so that the worker need not wait. Returns whether it is at work again.
  bool collect(const PoolWork& work, std::deque<int>& waiting) {
    const int item = item_;
    const bool more = !waiting.empty();
    if (more) take_next(waiting);
    try {
      Channel channel(process_->socket());
      work.collect(item, channel);
      return more;
    } catch (const Channel::Closed&) {
      if (more) waiting.push_front(item_);
      work.lost(item, process_->cause_of_death());
      return false;
    }
  }

 private:
  std::unique_ptr<ChildProcess> process_;
  pid_t group_ = 0;
  int item_ = 0;
};

}  // namespace

bool run_in_pool(const std::vector<int>& items, int jobs, const PoolWork& work) {
  constexpr int stop_check_milliseconds = 200;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::deque<int> waiting(items.begin(), items.end());
  std::vector<std::unique_ptr<PoolWorker>> workers;
  while (!work.should_stop()) {
    std::erase(workers, nullptr);
    while (std::ssize(workers) < jobs && !waiting.empty()) {
      workers.emplace_back(std::make_unique<PoolWorker>(work))->take_next(waiting);
    }
    if (workers.empty()) return true;

    std::vector<pollfd> sockets(workers.size());
    for (std::size_t w = 0; w < workers.size(); ++w) sockets[w] = {.fd = workers[w]->socket(), .events = POLLIN};
    if (poll(sockets.data(), sockets.size(), stop_check_milliseconds) < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for the workers");
    }
    for (std::size_t w = 0; w < workers.size() && !work.should_stop(); ++w) {
      if (sockets[w].revents != 0 && !workers[w]->collect(work, waiting)) workers[w].reset();
    }
  }
  return false;
}

}  // namespace bubblesim::inline core
