#include "sim/importer/nccl_run.hpp"

#include <algorithm>
#include <span>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::importer {
namespace {

using Line = std::span<const std::string>;

/// The word that follows the first of `keys` in the line, or its "=". Empty if there is none.
std::string value_of(Line line, std::initializer_list<std::string_view> keys) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    for (const std::string_view key : keys) {
      if (line[i] == key && i + 1 < line.size()) return line[i + 1];
      if (line[i].starts_with(key) && line[i][key.size()] == '=') return line[i].substr(key.size() + 1);
    }
  }
  return {};
}

/// Sets `count` if the line gives one.
void read_count(Line line, std::initializer_list<std::string_view> keys, int& count) {
  const int given = number_after("", value_of(line, keys)).value_or(0);
  if (given > 0 && given <= limits::gpus) count = given;
}

bool has_word(Line line, std::string_view word) { return std::ranges::find(line, word) != line.end(); }

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// Of "./build/all_reduce_perf" or "all_reduce_perf_mpi", "all_reduce". Empty for any other word.
std::string program_in(const std::string& word) {
  std::string name = base_name(word);
  if (name.ends_with("_mpi")) name.resize(name.size() - 4);
  return name.ends_with("_perf") ? name.substr(0, name.size() - 5) : "";
}

/// "# Rank 3 [Group 0] Pid 77 on HOST device 3 [BUS] NAME"
void read_rank(Line line, NcclRun& run) {
  const auto rank = number_after("", value_of(line, {"Rank"}));
  const std::string host = value_of(line, {"on"});
  if (!rank || *rank >= limits::gpus || host.empty() || !has_word(line, "Pid")) return;
  run.listed[*rank] = {host, number_after("", value_of(line, {"device"})).value_or(0),
                       number_after("", value_of(line, {"Group"})).value_or(0)};
  const auto bus = std::find_if(std::ranges::find(line, "device"), line.end(),
                                [](const std::string& word) { return word.ends_with(']'); });
  for (auto word = bus; word != line.end(); ++word) {
    for (const std::string& part : split(*word, "-")) {
      if (word != bus && run.gpu_model.empty() && part.find_first_of("0123456789") != std::string::npos)
        run.gpu_model = part;
    }
  }
}

/// The words from a launcher's name up to the program's.
void read_launcher(Line line, NcclRun& run) {
  run.has_launcher = true;
  read_count(line, {"-np", "--np", "-n", "--ntasks"}, run.processes);
  if (base_name(line.front()) == "srun") {
    read_count(line, {"-N", "--nodes"}, run.hosts);
    for (const std::string& word : line) run.hosts = number_after("-N", word).value_or(run.hosts);
    read_count(line, {"--ntasks-per-node"}, run.processes_per_host);
  } else {
    read_count(line, {"-N", "-npernode", "--npernode", "-ppn"}, run.processes_per_host);
    const std::vector<std::string> mapping = split(value_of(line, {"-map-by", "--map-by"}), ":");
    if (mapping.size() > 2 && mapping[2] == "node") read_count(mapping, {"ppr"}, run.processes_per_host);
  }
  run.names_hosts = !value_of(line, {"-H", "-host", "--host", "-hosts", "-hostfile", "--hostfile", "-machinefile",
                                     "--machinefile", "-w", "--nodelist"})
                         .empty();
}

void read_command(Line line, NcclRun& run) {
  const auto program = std::ranges::find_if(line, [](const std::string& word) { return !program_in(word).empty(); });
  const auto launcher = std::find_if(line.begin(), program, [](const std::string& word) {
    const std::string name = base_name(word);
    return name == "mpirun" || name == "mpiexec" || name == "srun";
  });
  if (launcher != program) read_launcher({launcher, program}, run);
  if (program == line.end()) return;
  run.programs.insert(program_in(*program));
  const Line arguments(program + 1, line.end());
  if (arguments.empty() || !arguments.front().starts_with('-')) return;
  run.has_command = true;
  read_count(arguments, {"-t", "--nthreads"}, run.threads);
  read_count(arguments, {"-g", "--ngpus"}, run.gpus_per_thread);
}

/// "NAME=VALUE" in a command, or NCCL's "NAME set by environment to VALUE".
void read_settings(Line line, NcclRun& run) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    for (const std::string name : {"NCCL_ALGO", "NCCL_PROTO", "NCCL_NVLS_ENABLE", "CUDA_VISIBLE_DEVICES"}) {
      const std::size_t at = line[i].find(name + '=');
      const bool reported = line[i] == name && i + 5 < line.size() && line[i + 3] == "environment";
      if (at == std::string::npos && !reported) continue;
      std::string value = reported ? line[i + 5] : line[i].substr(at + name.size() + 1);
      std::erase_if(value, [](char c) { return c == '"' || c == '\'' || c == '.'; });
      if (value.find('$') == std::string::npos) run.settings[name] = lowercase(value);
    }
  }
}

void read_debug_message(Line line, NcclRun& run) {
  if (has_word(line, "localRanks")) {
    read_count(line, {"nRanks"}, run.ranks);
    if (const std::string joined = value_of(line, {"MNNVL"}); !joined.empty()) run.nvlink_between_hosts = joined != "0";
    // Hosts that NVLinks join count as one node there.
    if (!run.nvlink_between_hosts.value_or(false)) read_count(line, {"nNodes"}, run.hosts);
  }
  if (has_word(line, "NVLS") && has_word(line, "multicast") && has_word(line, "not")) run.lacks_nvls = true;
  if (has_word(line, "Using") && value_of(line, {"network"}) == "Socket") run.over_sockets = true;
  // "[AllReduce:] 1024 Bytes -> Algo RING proto LL"
  const auto unit = std::ranges::find(line, "Bytes");
  if (unit == line.begin() || line.end() - unit < 4 || unit[2] != "Algo") return;
  if (const auto bytes = plain_number(unit[-1])) run.all_reduce_algorithms[*bytes] = lowercase(unit[3]);
}

}  // namespace

NcclRun read_nccl_run(const std::vector<PastedLine>& lines) {
  NcclRun run;
  for (const PastedLine& line : lines) {
    read_rank(line.words, run);
    read_command(line.words, run);
    read_settings(line.words, run);
    read_count(line.words, {"nThread"}, run.threads);
    read_count(line.words, {"nGpus"}, run.gpus_per_thread);
    if (has_word(line.words, "INFO")) read_debug_message(line.words, run);
  }
  return run;
}

}  // namespace bubblesim::importer
