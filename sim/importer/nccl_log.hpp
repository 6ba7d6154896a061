#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/platform/network.hpp"

namespace bubblesim::importer {

/// The programs of nccl-tests, less their "_perf".
enum class NcclTest { all_reduce, all_gather, reduce_scatter, alltoall, sendrecv, broadcast, reduce };
inline constexpr std::array<Named<NcclTest>, 7> nccl_test_names{{{"all_reduce", NcclTest::all_reduce},
                                                                 {"all_gather", NcclTest::all_gather},
                                                                 {"reduce_scatter", NcclTest::reduce_scatter},
                                                                 {"alltoall", NcclTest::alltoall},
                                                                 {"sendrecv", NcclTest::sendrecv},
                                                                 {"broadcast", NcclTest::broadcast},
                                                                 {"reduce", NcclTest::reduce}}};

/// The output of one run of nccl-tests.
struct NcclLog {
  /// An out-of-place run of at least one byte.
  struct Row {
    double bytes = 0;
    double seconds = 0;
    /// Of an all-reduce: those that NCCL could choose from, or the one that it says it chose. Empty for any.
    std::vector<Algorithm> algorithms;
  };
  /// Each number counts from 0, in order of first appearance but for `device`.
  struct Rank {
    int host = 0;
    int device = 0;
    int group = 0;  ///< NCCL_TESTS_SPLIT runs several groups side by side.
  };

  std::string file;
  NcclTest test = NcclTest::all_reduce;
  std::vector<Row> rows;                     ///< By size; never empty.
  double bus_rate = 0;                       ///< The busbw of its fastest row.
  int ranks = 0;                             ///< Of all groups; at least 2.
  std::vector<Rank> listed;                  ///< All of them, or none.
  int hosts = 0;                             ///< 0 if the log does not tell.
  bool names_hosts = false;                  ///< Its launcher was given machines to start ranks on.
  std::optional<bool> nvlink_between_hosts;  ///< As NCCL's debug lines say.
  std::string gpu_model;                     ///< Such as "H100" or "4090"; empty if the log does not tell.
  std::vector<std::string> cautions;         ///< Sentences on what had to be assumed.
};

/// Skips prefixes and debug lines, but for what they say of ranks and algorithms. A test that is not named is known by
/// its columns. Without a list of ranks, their number follows from the figures or the command line; where rounding
/// leaves it open, whole nodes of `gpus_per_node` are preferred. Throws InputError, with the line, for a damaged row,
/// several runs in one file, or figures that could be of different tests.
NcclLog parse_nccl_log(const std::string& text, const std::string& file, int gpus_per_node);

}  // namespace bubblesim::importer
