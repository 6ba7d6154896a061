#include "cli/sweep/pool.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "cli/sweep/row.hpp"
#include "sim/core/child_process.hpp"

namespace bubblesim {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

/// Turns a signal into `stop_requested` while it lives.
class StopSignal {
 public:
  explicit StopSignal(int number) : number_(number), before_(std::signal(number, [](int) { stop_requested = 1; })) {}
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;
  ~StopSignal() { std::signal(number_, before_); }

 private:
  int number_;
  void (*before_)(int);
};

template <class Number>
bool send_number(const Descriptor& socket, Number number) {
  return socket.write_all({reinterpret_cast<const char*>(&number), sizeof number});
}

void serve_points(const Study& study, const Descriptor& socket) {
  // In a group of its own, a worker and its engines miss the terminal's Ctrl-C, and can be waited for together.
  setpgid(0, 0);
  for (int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  std::signal(SIGTTOU, SIG_IGN);
  if (!send_number(socket, getpid()) || (!study.folder.empty() && chdir(study.folder.c_str()) != 0)) return;
  Resources resources;
  for (int point = 0; socket.read_all(&point, sizeof point);) {
    const Row row = answer_point(study, point, resources);
    const std::string line = encode_row(row);
    const std::size_t size = line.size();
    if (!socket.write_all(std::string(reinterpret_cast<const char*>(&size), sizeof size) + line)) return;
    if (row.status == failed_status) resources = Resources();
    resources.trim();
  }
}

/// A worker process, and the point that it is answering.
class PointWorker {
 public:
  PointWorker(const Study& study, int point)
      : process_(std::make_unique<ChildProcess>([&](const Descriptor& socket) { serve_points(study, socket); })) {
    if (!process_->socket().read_all(&group_, sizeof group_)) group_ = 0;
    assign(point);
  }
  PointWorker(const PointWorker&) = delete;
  PointWorker& operator=(const PointWorker&) = delete;
  /// Its engines die with it, and pass to this process, which is their subreaper.
  ~PointWorker() {
    process_.reset();
    while (group_ > 0 && (waitpid(-group_, nullptr, 0) > 0 || errno == EINTR)) {
    }
  }

  int socket() const { return process_->socket().get(); }
  int point() const { return point_; }

  /// If the worker is dead, `receive` will say so.
  void assign(int point) {
    point_ = point;
    send_number(process_->socket(), point);
  }

  /// The encoded row, or how the worker ended.
  Outcome<std::string> receive() {
    std::size_t size = 0;
    if (process_->socket().read_all(&size, sizeof size)) {
      std::string line(size, '\0');
      if (process_->socket().read_all(line.data(), size)) return line;
    }
    return Infeasible{"its worker " + process_->cause_of_death()};
  }

 private:
  std::unique_ptr<ChildProcess> process_;
  pid_t group_ = 0;
  int point_ = 0;
};

}  // namespace

bool answer_in_workers(const Study& study, const std::vector<int>& points, int jobs,
                       const std::function<void(std::string_view row)>& finished) {
  constexpr int stop_check_milliseconds = 200;
  stop_requested = 0;
  const StopSignal interrupt(SIGINT), terminate(SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<std::unique_ptr<PointWorker>> workers;
  auto next = points.begin();
  while (stop_requested == 0) {
    std::erase(workers, nullptr);
    while (std::ssize(workers) < jobs && next != points.end())
      workers.push_back(std::make_unique<PointWorker>(study, *next++));
    if (workers.empty()) return true;

    std::vector<pollfd> sockets(workers.size());
    std::ranges::transform(workers, sockets.begin(), [](const auto& worker) {
      return pollfd{worker->socket(), POLLIN, 0};
    });
    if (poll(sockets.data(), sockets.size(), stop_check_milliseconds) <= 0) continue;
    for (std::size_t w = 0; w < workers.size() && stop_requested == 0; ++w) {
      if (sockets[w].revents == 0) continue;
      const int point = workers[w]->point();
      const Outcome<std::string> row = workers[w]->receive();
      if (row && next != points.end()) {
        workers[w]->assign(*next++);
      } else {
        workers[w].reset();
      }
      finished(row ? *row : encode_row(failed_row(study, point, row.why().reason)));
    }
  }
  return false;
}

}  // namespace bubblesim
