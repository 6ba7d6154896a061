#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bubblesim::platform {

/// The output of nccl-tests' `all_reduce_perf`.
struct NcclLog {
  /// An out-of-place all-reduce of at least one byte.
  struct Row {
    double bytes = 0;
    double seconds = 0;
  };

  std::string file;
  std::vector<Row> rows;  ///< By size; never empty.
  int ranks = 0;          ///< At least 2.
  int hosts = 0;          ///< 0 if the log does not list its ranks.
};

/// Skips prefixes and debug lines. Without a list of ranks, their number follows from busbw / algbw = 2(n - 1) / n;
/// where rounding leaves it open, whole nodes of `gpus_per_node` are preferred. Throws InputError, with the line, for
/// a damaged row or another collective's log.
NcclLog parse_nccl_log(const std::string& text, const std::string& file, int gpus_per_node);

/// A ring all-reduce of n ranks takes 2(n - 1) steps, each of `latency` + bytes / n / `rate`.
struct RingFit {
  double rate = 0;                ///< The bus bandwidth of large messages.
  std::optional<double> latency;  ///< Unknown if the log has only large sizes.

  double seconds(double bytes, int ranks) const {
    return 2 * (ranks - 1) * (latency.value_or(0) + bytes / ranks / rate);
  }
};

/// The latency is the median over the sizes that it dominates. The rate is the least-squares slope from there, which
/// the largest sizes decide. Throws InputError if the sizes are too small to show a rate.
RingFit fit_ring(const NcclLog& log);

}  // namespace bubblesim::platform
