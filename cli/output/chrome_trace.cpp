#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/output/files.hpp"
#include "sim/metrics/memory.hpp"

namespace bubblesim::output {
namespace {

/// Events are written as text: a large run has millions, too many for a JSON tree.
class TraceWriter {
 public:
  void add(const Result& result, bool labelled) {
    const Detail& detail = *result.detail;
    const TaskGraph& graph = detail.simulation.graph;
    const Timeline& timeline = detail.simulation.timeline;
    const Platform& platform = detail.platform();
    const std::vector<std::vector<MemoryLevel>> curves = memory_curves(graph, timeline);
    for (const GpuUse& use : detail.simulation.metrics.gpus) {
      const int process = first_process_ + use.gpu;
      name("process_name", process, 0, (labelled ? result.label() + ": " : "") + platform.gpus[use.gpu].host);
      event(fmt::format(R"("ph":"M","name":"process_sort_index","pid":{0},"tid":0,"args":{{"sort_index":{0}}})",
                        process));
      name("thread_name", process, 0, "compute");
      for (const MemoryLevel& level : curves[use.worker]) add_memory(process, level);
    }

    // Those that each one's tasks stand for.
    std::vector<std::vector<int>> workers(graph.workers.size()), patterns(graph.patterns.size());
    for (int worker = 0; worker < std::ssize(workers); ++worker) workers[graph.twins.worker(worker)].push_back(worker);
    for (int pattern = 0; pattern < std::ssize(patterns); ++pattern)
      patterns[graph.twins.pattern(pattern)].push_back(pattern);
    std::vector<TaskId> by_start(graph.tasks.size());
    std::iota(by_start.begin(), by_start.end(), 0);
    std::ranges::stable_sort(by_start, {}, [&](TaskId id) { return timeline.spans[id].start; });
    for (TaskId id : by_start) {
      Task task = graph.tasks[id];
      const bool computes = task.kind == TaskKind::compute;
      for (const int twin : (computes ? workers : patterns)[task.owner]) {
        task.owner = twin;
        computes ? add_compute(task, timeline.spans[id], graph)
                 : add_transfer(task, timeline.spans[id], graph, platform);
      }
    }
    first_process_ += platform.gpu_count();
  }

  std::string finish() && { return std::move(text_) + "\n]}\n"; }

 private:
  static std::string microseconds(Nanoseconds time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

  void event(const std::string& members) {
    text_ += text_.back() == '[' ? "\n{" : ",\n{";
    text_ += members;
    text_ += '}';
  }

  void name(std::string_view what, int process, std::size_t track, const std::string& text) {
    event(fmt::format(R"("ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}})", what, process, track,
                      json_text(text)));
  }

  void slice(const Task& task, const Timeline::Span& span, std::string_view category, int gpu, std::size_t track,
             std::string arguments) {
    if (task.label.stage >= 0) arguments += fmt::format(R"(,"stage":{})", task.label.stage);
    if (task.label.microbatch >= 0) arguments += fmt::format(R"(,"microbatch":{})", task.label.microbatch);
    event(fmt::format(R"("ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"role":"{}"{}}})",
                      task_name(task), category, first_process_ + gpu, track, microseconds(span.start),
                      microseconds(span.end - span.start), name_of(roles, task.label.role), arguments));
  }

  void add_memory(int process, const MemoryLevel& level) {
    const auto series = [&](const auto& use) { return fmt::format(R"("{}":{:.0f})", use.name, level.of(use.value)); };
    event(fmt::format(R"("ph":"C","name":"memory","pid":{},"tid":0,"ts":{},"args":{{{}}})", process,
                      microseconds(level.time), join(transformed(memory_uses, series), ",")));
  }

  void add_compute(const Task& task, const Timeline::Span& span, const TaskGraph& graph) {
    const Worker& worker = graph.workers[task.owner];
    const std::string arguments = task.stall > 0 ? R"(,"tensor_parallel_us":)" + microseconds(task.stall) : "";
    for (int rank = 0; rank < worker.gpus; ++rank) slice(task, span, "compute", worker.first_gpu + rank, 0, arguments);
  }

  void add_transfer(const Task& task, const Timeline::Span& span, const TaskGraph& graph, const Platform& platform) {
    const bool between_two = task.kind != TaskKind::collective;
    const char* category = task.kind == TaskKind::message ? "transfer" : between_two ? "host_copy" : "collective";
    std::map<int, Flow> senders;
    for (const Flow& flow : graph.flows_of(graph.patterns[task.owner])) {
      senders.try_emplace(flow.active_gpu(), Flow{flow.from, flow.to, 0}).first->second.share += flow.share;
    }
    for (const auto& [gpu, flow] : senders) {
      std::string arguments =
          fmt::format(R"(,"bytes":{:.0f},"first_byte_us":{})", task.bytes * flow.share, microseconds(span.first_byte));
      if (between_two)
        arguments += R"(,"to":)" + json_text(flow.to == host_memory ? "host memory" : platform.gpus[flow.to].host);
      slice(task, span, category, gpu, free_track(gpu, span), arguments);
    }
  }

  /// Slices on one track may not overlap.
  std::size_t free_track(int gpu, const Timeline::Span& span) {
    std::vector<Nanoseconds>& ends = track_ends_[first_process_ + gpu];
    const std::size_t lane =
        std::ranges::find_if(ends, [&](Nanoseconds end) { return end <= span.start; }) - ends.begin();
    if (lane == ends.size()) {
      ends.emplace_back();
      name("thread_name", first_process_ + gpu, lane + 1, "transfers");
    }
    ends[lane] = span.end;
    return lane + 1;
  }

  std::string text_ = R"({"displayTimeUnit":"ms","traceEvents":[)";
  int first_process_ = 1;
  std::map<int, std::vector<Nanoseconds>> track_ends_;
};

}  // namespace

std::string chrome_trace(const std::vector<Result>& results) {
  TraceWriter writer;
  for (const Result& result : results) {
    if (result.detail) writer.add(result, results.size() > 1);
  }
  return std::move(writer).finish();
}

}  // namespace bubblesim::output
