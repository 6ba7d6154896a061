#include "cli/sweep/pool.hpp"

#include <csignal>
#include <filesystem>

#include "cli/sweep/row.hpp"
#include "sim/core/process_pool.hpp"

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

}  // namespace

bool answer_in_workers(const Study& study, const std::vector<int>& points, int jobs,
                       const std::function<void(std::string_view row)>& finished) {
  stop_requested = 0;
  const StopSignal interrupt(SIGINT), terminate(SIGTERM);
  std::filesystem::path folder_to_enter = study.folder;
  Resources resources;
  const auto answer = [&](int point, Channel& channel) {
    if (!folder_to_enter.empty()) std::filesystem::current_path(std::exchange(folder_to_enter, {}));
    const Row row = answer_point(study, point, resources);
    channel.send(encode_row(row));
    if (row.status == failed_status) resources = Resources();
    resources.trim();
  };
  const auto collect = [&](int, Channel& channel) {
    std::string row;
    channel.receive(row);
    finished(row);
  };
  const auto lost = [&](int point, const std::string& cause) {
    finished(encode_row(failed_row(study, point, "its worker " + cause)));
  };
  return run_in_pool(points, jobs, {answer, collect, lost, [] { return stop_requested != 0; }});
}

}  // namespace bubblesim
