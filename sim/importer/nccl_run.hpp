#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/importer/pasted_text.hpp"

namespace bubblesim::importer {

/// What the lines around nccl-tests' table say of the run: its command, its heading and NCCL's debug messages. A count
/// is 0 where they are silent.
struct NcclRun {
  struct ListedRank {
    std::string host;
    int device = 0;
    int group = 0;
  };

  std::set<std::string> programs;  ///< Less their "_perf".
  std::map<int, ListedRank> listed;
  std::string gpu_model;  ///< The first word with a digit in a listed GPU's name.

  bool has_command = false;
  bool has_launcher = false;
  bool names_hosts = false;
  int processes = 0, processes_per_host = 0;
  int threads = 1, gpus_per_thread = 1;
  int ranks = 0, hosts = 0;

  std::map<std::string, std::string> settings;          ///< Environment variables of NCCL and CUDA.
  std::map<double, std::string> all_reduce_algorithms;  ///< By size: the name or number that NCCL printed.
  bool lacks_nvls = false;
  bool over_sockets = false;
  std::optional<bool> nvlink_between_hosts;
};

NcclRun read_nccl_run(const std::vector<PastedLine>& lines);

}  // namespace bubblesim::importer
