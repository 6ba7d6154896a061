#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/importer/importer.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::testing {

struct Devices {
  int gpus = 0, nics = 0;
};

/// A table in the newer layout, whose cells `cell` gives.
inline std::string topo_table(const Devices& devices, const std::function<const char*(int, int)>& cell) {
  const auto [gpus, nics] = devices;
  std::string text;
  for (int i = 0; i < gpus + nics; ++i) text += i < gpus ? fmt::format("\tGPU{}", i) : fmt::format("\tNIC{}", i - gpus);
  text += "\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\n";
  for (int row = 0; row < gpus; ++row) {
    text += fmt::format("GPU{}", row);
    for (int column = 0; column < gpus + nics; ++column)
      text += fmt::format("\t{}", row == column ? " X " : cell(row, column));
    text += "\t0-63\t\tN/A\n";
  }
  return text;
}

inline std::string uniform_table(int gpus, const char* cell) {
  return topo_table({.gpus = gpus}, [=](int, int) { return cell; });
}

inline std::string swapped(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// What a program of nccl-tests prints if it reaches `busbw` after `latency`, or takes the times of `seconds`.
struct SampleLog {
  std::string test = "all_reduce";
  int ranks = 8;
  int per_host = 8;
  double busbw = 200e9;
  double latency = 40e-6;
  std::function<double(double bytes)> seconds;
  std::string heading;
  bool lists_ranks = true;
  bool old_layout = false;
  std::string prefix;
  std::string after_root;
  double smallest = 1024;
  double largest = 0x1p32;

  bool has_parts() const { return test == "all_gather" || test == "reduce_scatter" || test == "alltoall"; }
  double factor() const { return test == "all_reduce" ? 2 - 2.0 / ranks : has_parts() ? 1 - 1.0 / ranks : 1; }

  std::string text() const {
    std::string log = heading + "\n";
    for (int rank = 0; rank < ranks && lists_ranks; ++rank) {
      log += fmt::format("{}#  Rank {} Group 0 Pid 77 on host{} device {} [0x07] A100\n", prefix, rank, rank / per_host,
                         rank % per_host);
    }
    const bool reduces = test != "all_gather" && test != "alltoall" && test != "broadcast";
    const bool rooted = test == "broadcast" || test == "reduce";
    const std::string columns = std::string(reduces      ? "sum "
                                            : old_layout ? ""
                                                         : "none ") +
                                (rooted       ? "0"
                                 : old_layout ? ""
                                              : "-1");
    for (auto bytes = static_cast<std::int64_t>(smallest); bytes <= largest; bytes *= 4) {
      const double time = seconds ? seconds(bytes) : latency + bytes * factor() / busbw;
      const double algbw = bytes / time / 1e9;
      const std::string half = fmt::format("{:.2f} {:.2f} {:.2f}", time * 1e6, algbw, algbw * factor());
      log += fmt::format("{}{} {} float {}{} {} 0 {} {}\n", prefix, bytes, bytes / 4 / (has_parts() ? ranks : 1),
                         columns, after_root, half, half, test == "sendrecv" || test == "alltoall" ? "N/A" : "0");
    }
    return log;
  }
};

struct Imported {
  Platform platform;
  std::string report;
};

inline Imported imported(const std::string& table, const platform::ClusterSpec& spec,
                         const std::vector<std::string>& logs = {}, std::optional<int> nvlink_hosts = std::nullopt) {
  const importer::TopoMatrix matrix = importer::parse_topo_matrix(table, "topo");
  const auto read = [&](const std::string& text) { return importer::parse_nccl_log(text, "log", matrix.gpus); };
  const importer::ImportedPlatform result = import_platform(matrix, spec, transformed(logs, read), nvlink_hosts);
  return {parse_platform(result.xml, "imported"), join(result.report, "\n")};
}

}  // namespace bubblesim::testing
