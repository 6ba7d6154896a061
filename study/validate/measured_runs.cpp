#include "study/validate/measured_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "sim/core/process_pool.hpp"
#include "sim/core/units.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/request/stack_flags.hpp"
#include "study/request/warnings.hpp"
#include "study/validate/row_requests.hpp"

namespace bubblesim::validate {
namespace {

/// A bare number is in `unit`. One that has a unit of its own goes to `parse`.
std::optional<double> measured_cell(const RunRow& row, const std::string& column, double unit,
                                    double (*parse)(std::string_view, const Place&)) {
  const std::string text = row.text(column);
  if (text.empty()) return std::nullopt;
  try {
    const bool bare = std::isalpha(static_cast<unsigned char>(text.back())) == 0;
    const double value = bare ? parse_number(text, row.place(column)) : parse(text, row.place(column)) / unit;
    if (value < 1e-12 || value > 1e15) throw InputError(row.place(column), "this is no measurement; leave it empty");
    return value * unit;
  } catch (const InputError& error) {
    warn(error.what());
    return std::nullopt;
  }
}

Use use_of(const RunRow& row) {
  static constexpr Named<Use> uses[] = {
      {"fit", Use::fit},          {"fitted", Use::fit},        {"held out", Use::held_out}, {"heldout", Use::held_out},
      {"holdout", Use::held_out}, {"hold out", Use::held_out}, {"test", Use::held_out}};
  if (row.text("use").empty()) return Use::unstated;
  try {
    return row_named(uses, row.words("use"), "use", row.place("use")).value;
  } catch (const InputError& error) {
    warn(error.what());
    return Use::unstated;
  }
}

std::string cluster_text(const platform::ClusterSpec& cluster) {
  std::string text = fmt::format("{} of {} {}", counted(cluster.nodes, "node"), cluster.gpus_per_node, cluster.gpu);
  if (cluster.nodes == 1) return text;
  return text + fmt::format(", each with {} of {}", counted(cluster.nics.value_or(1), "NIC"),
                            format_rate(cluster.nic_rate.value_or(platform::usual_nic_rate)));
}

}  // namespace

std::string RunOutcome::stack() const { return request ? request->platform.stack.value_or("pytorch") : "pytorch"; }

std::string RunOutcome::job() const {
  std::string key = set;
  for (const std::string& column : layout->job_columns) key += '\0' + lowercase(row.text(column));
  if (!layout->job_columns.empty() || !request) return key;
  for (const auto& [name, text, place] : request->given) {
    const bool of_model =
        find_option({workload_options()}, name) != nullptr && name != "sequence-parallel" && name != "scatter-gather";
    if (of_model || name == "gpu" || name == "platform" || name == "global-batch" || name == "steps" ||
        name == "guidance")
      key += fmt::format("\n{}={}", name, text);
  }
  return key;
}

std::string RunOutcome::read_as() const {
  if (!request) return "";
  std::string flags;
  constexpr std::string_view said[] = {"platform", "gpu", "nodes", "gpus-per-node", "nics", "nic-rate"};
  for (const Given& given : request->given) {
    if (std::ranges::count(said, given.name) == 0) flags += fmt::format(" --{}={}", given.name, given.text);
  }
  const PlatformRequest& platform = request->platform;
  const std::string where = platform.source                ? *platform.source
                            : platform.cluster.gpu.empty() ? "the plan's platform"
                                                           : cluster_text(platform.cluster);
  return flags.empty() ? where : where + ':' + flags;
}

std::vector<RunOutcome> read_runs(const std::string& text, const std::string& file) {
  const RunTable table = parse_run_table(text, file, known_headings());
  const TableLayout& layout = layout_of(table);
  std::vector<RunOutcome> runs;
  runs.reserve(table.rows.size());
  for (const RunRow& row : table.rows) {
    RunOutcome& run =
        runs.emplace_back(RunOutcome{row, &layout, row.text("set", layout.name), use_of(row),
                                     measured_cell(row, layout.measured_column, layout.seconds_per_unit, parse_seconds),
                                     measured_cell(row, "peak_gib", 0x1p30, parse_bytes)});
    try {
      run.request = layout.request(row);
    } catch (const InputError& error) {
      run.predicted.error = error.what();
    }
  }
  return runs;
}

void use_stack(std::vector<RunOutcome>& runs, const std::string& stack, const Place& place) {
  for (RunOutcome& run : runs) {
    if (!run.request) continue;
    run.request->set(&PlatformRequest::stack, stack, place);
    if (!run.request->plan) imply_stack_flags(*run.request, groups_for(*run.request));
  }
}

void predict_runs(std::vector<RunOutcome>& runs, int jobs) {
  Resources resources;  // Each worker fills its own copy.
  const auto answer = [&](int index, Channel& channel) {
    const RunOutcome& run = runs[index];
    Prediction prediction = run.predicted;
    try {
      resources.trim();
      if (run.request) prediction = run.layout->predict(run.row, *run.request, resources);
    } catch (const std::exception& error) {
      prediction.error = error.what();
    }
    const auto& [seconds, peak_bytes, speedup, range, out_of_memory, exposed_share, kind, error] = prediction;
    channel.send(seconds, peak_bytes, speedup, range, out_of_memory, exposed_share, kind, error);
  };
  const auto collect = [&](int index, Channel& channel) {
    auto& [seconds, peak_bytes, speedup, range, out_of_memory, exposed_share, kind, error] = runs[index].predicted;
    channel.receive(seconds, peak_bytes, speedup, range, out_of_memory, exposed_share, kind, error);
  };
  const auto lost = [&](int index, const std::string& cause) {
    runs[index].predicted = {.error = "the simulation " + cause};
  };
  std::vector<int> all(runs.size());
  std::iota(all.begin(), all.end(), 0);
  run_in_pool(all, jobs, {answer, collect, lost});
}

void warn_if_unfit(const RunOutcome& run) {
  if (!run.seconds || !run.predicted.out_of_memory) return;
  warn(fmt::format("{} ran, but is predicted to need {} and not to fit; it may lack a flag such as --recompute",
                   in_quotes(run.row.text("id")), format_memory(run.predicted.peak_bytes.value_or(0))));
}

void add_speedups(std::vector<RunOutcome>& runs) {
  std::map<std::string, const RunOutcome*> on_one_gpu;
  for (const RunOutcome& run : runs) {
    if (run.predicted.kind == "inference" && !run.predicted.speedup) on_one_gpu.try_emplace(run.job(), &run);
  }
  for (RunOutcome& run : runs) {
    if (!run.predicted.speedup || !run.predicted.seconds) continue;
    const auto found = on_one_gpu.find(run.job());
    if (found == on_one_gpu.end()) continue;
    const RunOutcome& alone = *found->second;
    if (alone.predicted.seconds) run.predicted.speedup = *alone.predicted.seconds / *run.predicted.seconds;
    if (alone.seconds && run.seconds) run.speedup = *alone.seconds / *run.seconds;
  }
}

}  // namespace bubblesim::validate
