#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/validate/run_table.hpp"

namespace bubblesim::validate {

struct Prediction {
  std::optional<double> seconds;     ///< Empty if `error` says why.
  std::optional<double> peak_bytes;  ///< Of the fullest GPU.
  std::optional<double> speedup;     ///< Of inference on several GPUs, over one.
  std::string error;
  std::string read_as;  ///< The cluster and the flags that the row became.
};

/// One kind of table.
struct TableLayout {
  std::string name;
  std::vector<std::string> known_by;  ///< The columns that tell it from the later layouts.
  std::string measured_column;
  double seconds_per_unit = 1;  ///< Of that column.
  /// Rows that agree in these columns do the same job, so a user might choose between them.
  std::vector<std::string> job_columns;
  /// `stack` is a name or a file. Throws InputError for a row that it cannot serve.
  Prediction (*predict)(const RunRow& row, const std::string& stack);
};

/// Throws InputError if the table's columns are those of no layout.
const TableLayout& layout_of(const RunTable& table);

}  // namespace bubblesim::validate
