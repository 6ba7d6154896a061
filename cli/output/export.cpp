#include "cli/output/export.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/runtime.hpp"
#include "study/answer/training.hpp"
#include "study/launch/launch.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::output {
namespace {

/// The device of each of the first replica's actions, as they ended. Each comes after those that it needs.
std::vector<int> finish_order(const Simulation& simulation) {
  const TaskGraph& graph = simulation.graph;
  using Finish = std::tuple<Nanoseconds, int, int>;  // Its time, its place in the graph's order, and its device.
  std::map<std::tuple<Role, int, int>, Finish> actions;
  for (int place = 0; place < graph.task_count(); ++place) {
    const Task& task = graph.tasks[graph.order[place]];
    const auto [role, stage, microbatch] = task.label;
    if (task.kind != TaskKind::compute || role > Role::weight_grad || graph.workers[task.owner].replica > 0) continue;
    actions[{role, stage, microbatch}] = {simulation.timeline.spans[graph.order[place]].end, place,
                                          graph.workers[task.owner].device};
  }
  std::vector<Finish> finishes = transformed(actions, [](const auto& action) { return action.second; });
  std::ranges::sort(finishes);
  return transformed(finishes, [](const Finish& finish) { return std::get<2>(finish); });
}

std::string listed(const std::string& lead, const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : '\n' + lead + "\n\n";
  for (const std::string& sentence : sentences) text += "- " + sentence + '\n';
  return text;
}

std::string variables_text(const std::string& command) {
  constexpr std::array<Named<const char*>, 6> meanings{{{"SCRIPT", "your script"},
                                                        {"MODEL", "your model"},
                                                        {"PROMPT", "your prompt"},
                                                        {"NODE_RANK", "the node's number from 0"},
                                                        {"MASTER_ADDR", "the address of node 0"},
                                                        {"GPUS_ON_NODE", "how many of the plan's GPUs the node has"}}};
  std::vector<std::string> settings;
  for (const auto& [name, meaning] : meanings) {
    if (command.find(fmt::format("\"${}\"", name)) != std::string::npos)
      settings.push_back(fmt::format("{} to {}", name, meaning));
  }
  return fmt::format("Set {}. Then run this{}:", join(settings, ", "),
                     command.find("$NODE_RANK") == std::string::npos ? "" : " on every node");
}

std::string launch_section(const launch::Launch& launch) {
  std::string text =
      fmt::format("\n## {}\n", launch.title) + listed("**This will not run as simulated.**", launch.gaps);
  if (!launch.command.empty())
    text += fmt::format("\n{}\n\n```sh\n{}\n```\n", variables_text(launch.command), launch.command);
  return text + listed("For the run to match the simulation:", launch.steps);
}

std::string launch_note(const Result& result, const std::string& row, const std::vector<launch::Launch>& launches) {
  const Metrics& metrics = result.metrics();
  std::string text = fmt::format(
      "# How to start this plan\n\n{}    {}\n    {}\n\nThe simulation gives {} for {} (likely {}) on {}, and a peak of "
      "{} a GPU{}. "
      "Paths start from the folder in which bubblesim ran.\n",
      row.empty() ? "" : "    " + printable(row) + '\n', subject_text(*result.detail), printable(result.label()),
      format_seconds(metrics.seconds), result.is_inference ? "an image" : "an iteration",
      format_seconds_range(result.range.low, result.range.high), counted(std::ssize(metrics.gpus), "GPU"),
      format_memory(metrics.peak_memory_bytes), result.ok() ? "" : ", **which does not fit**");
  for (const launch::Launch& launch : launches) text += launch_section(launch);
  return text;
}

}  // namespace

void save_plan(const Result& result, const std::string& path) {
  const Detail& detail = *result.detail;
  const Plan& plan = *detail.plan;
  Json document = plan::plan_document(plan, *detail.workload, answer::inputs_to_store(result.request, path));
  if (plan.pp() > 1) {
    if (cost::shares_streams(plan.transfers, *detail.workload, detail.platform())) document["streams"] = "per-pair";
    document["finish_order"] = fmt::format("{}", fmt::join(finish_order(detail.simulation), " "));
  }
  write_file(path, lowercase(path).ends_with(".json") ? json_text(document) + '\n' : yaml_text(document));
}

std::string launch_note_in(const std::string& folder) { return std::filesystem::path(folder) / "LAUNCH.md"; }

void export_launches(const Result& result, const std::string& folder, const std::string& row) {
  const std::filesystem::path base(folder);
  const std::vector<launch::Launch> launches = launch::launches(result, folder);
  std::set<std::string> others(launch::file_names.begin(), launch::file_names.end());
  for (const launch::Launch& launch : launches) {
    if (launch.file == launch::plan_file) {
      save_plan(result, base / launch.file);
    } else if (!launch.file.empty()) {
      write_file(base / launch.file, launch.content);
    }
    others.erase(launch.file);
  }
  write_file(launch_note_in(folder), launch_note(result, row, launches));
  for (const std::string& name : others) {
    std::error_code ignored;
    if (std::filesystem::exists(base / name, ignored))
      warn(fmt::format("{} is not of this plan; delete it if an earlier export left it", (base / name).string()));
  }
  for (const launch::Launch& launch : launches) {
    if (!launch.gaps.empty())
      warn(fmt::format("{} will not run this as simulated. {}", launch.title, join(launch.gaps, " ")));
  }
}

}  // namespace bubblesim::output
