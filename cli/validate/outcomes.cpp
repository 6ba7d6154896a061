#include "cli/validate/outcomes.hpp"

#include <poll.h>

#include <cerrno>
#include <filesystem>
#include <list>
#include <system_error>

#include "cli/frame/output.hpp"
#include "cli/validate/row_setup.hpp"
#include "sim/core/child_process.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

std::optional<double> measured_cell(const RunRow& row, const std::string& column, double unit) {
  if (row.text(column).empty()) return std::nullopt;
  try {
    const double value = parse_number(row.text(column), row.place(column));
    if (value < 1e-12 || value > 1e15) throw InputError(row.place(column), "this is no measurement; leave it empty");
    return value * unit;
  } catch (const InputError& error) {
    warn(error.what());
    return std::nullopt;
  }
}

/// What a row's process sends back, followed by its two texts.
struct PredictionHeader {
  std::optional<double> seconds, peak_bytes, speedup;
  std::size_t error_size = 0, read_as_size = 0;
};

void send_prediction(const RunOutcome& run, const std::string& stack_folder, const Descriptor& socket) {
  Prediction prediction;
  try {
    const std::filesystem::path file = std::filesystem::path(stack_folder) / (run.stack + ".yaml");
    const bool replaced = !stack_folder.empty() && std::filesystem::exists(file);
    prediction = run.layout->predict(run.row, replaced ? file.string() : run.stack);
  } catch (const std::exception& error) {
    prediction.error = error.what();
  }
  const PredictionHeader header{prediction.seconds, prediction.peak_bytes, prediction.speedup, prediction.error.size(),
                                prediction.read_as.size()};
  socket.write_all(std::string(reinterpret_cast<const char*>(&header), sizeof header) + prediction.error +
                   prediction.read_as);
}

Prediction receive_prediction(ChildProcess& child) {
  PredictionHeader header;
  if (child.socket().read_all(&header, sizeof header)) {
    std::string texts(header.error_size + header.read_as_size, ' ');
    if (child.socket().read_all(texts.data(), texts.size())) {
      return {header.seconds, header.peak_bytes, header.speedup, texts.substr(0, header.error_size),
              texts.substr(header.error_size)};
    }
  }
  return {.error = "the simulation " + child.cause_of_death()};
}

struct RunningRow {
  RunningRow(RunOutcome& outcome, const std::string& stack_folder)
      : run(outcome), child([&](const Descriptor& socket) { send_prediction(outcome, stack_folder, socket); }) {}

  RunOutcome& run;
  ChildProcess child;
};

void collect_finished(std::list<RunningRow>& running) {
  std::vector<pollfd> sockets;
  sockets.reserve(running.size());
  for (const RunningRow& row : running) sockets.push_back({row.child.socket().get(), POLLIN, 0});
  if (poll(sockets.data(), sockets.size(), -1) < 0 && errno != EINTR) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for the workers");
  }
  auto row = running.begin();
  for (const pollfd& socket : sockets) {
    if (socket.revents != 0) row->run.predicted = receive_prediction(row->child);
    row = socket.revents != 0 ? running.erase(row) : std::next(row);
  }
}

}  // namespace

std::vector<RunOutcome> read_runs(const RunTable& table) {
  const TableLayout& layout = layout_of(table);
  std::vector<RunOutcome> runs;
  runs.reserve(table.rows.size());
  for (const RunRow& row : table.rows) {
    runs.push_back({row, &layout, row.text("set", layout.name), row_stack(row),
                    measured_cell(row, layout.measured_column, layout.seconds_per_unit),
                    measured_cell(row, "peak_gib", 0x1p30)});
  }
  return runs;
}

std::string job_of(const RunOutcome& run) {
  std::string job = run.set;
  for (const std::string& column : run.layout->job_columns) job += '\0' + lower(run.row.text(column));
  return job;
}

void predict_runs(std::vector<RunOutcome>& runs, int jobs, const std::string& stack_folder) {
  std::list<RunningRow> running;
  for (RunOutcome& run : runs) {
    while (std::ssize(running) >= jobs) collect_finished(running);
    running.emplace_back(run, stack_folder);
  }
  while (!running.empty()) collect_finished(running);
}

void add_speedups(std::vector<RunOutcome>& runs) {
  std::map<std::string, const RunOutcome*> on_one_gpu;
  for (const RunOutcome& run : runs) {
    if (run.row.text("gpus") == "1") on_one_gpu.try_emplace(job_of(run), &run);
  }
  for (RunOutcome& run : runs) {
    const auto found = on_one_gpu.find(job_of(run));
    if (found == on_one_gpu.end() || !run.predicted.speedup || !run.predicted.seconds) continue;
    const RunOutcome& alone = *found->second;
    if (alone.predicted.seconds) run.predicted.speedup = *alone.predicted.seconds / *run.predicted.seconds;
    if (alone.seconds && run.seconds) run.speedup = *alone.seconds / *run.seconds;
  }
}

}  // namespace bubblesim
