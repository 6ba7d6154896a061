#pragma once

#include <string>
#include <vector>

#include "sim/importer/pasted_text.hpp"

namespace bubblesim::importer {

/// Bandwidths are printed in GB/s to two decimals.
constexpr double printed_error = 0.00501;

/// A row of nccl-tests' table. The figures are the out-of-place ones.
struct PrintedRow {
  /// Which halves of the row were checked for wrong values. The tests without an in-place form check only the first.
  enum class Checked { unknown, out_of_place, both };

  int line = 0;
  double bytes = 0;
  double seconds = 0;
  double algbw = 0;
  double busbw = 0;
  double parts = 1;  ///< The size over that of `count` elements: the number of ranks, where each has a part.
  bool reduces = false;
  bool rooted = false;
  Checked checked = Checked::unknown;
};

/// Those of at least one byte, in any of the layouts that nccl-tests has had. Throws InputError for a damaged one.
std::vector<PrintedRow> read_nccl_rows(std::vector<PastedLine> lines, const std::string& file);

}  // namespace bubblesim::importer
