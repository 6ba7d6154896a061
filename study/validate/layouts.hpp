#pragma once

#include <string>
#include <vector>

#include "sim/platform/constants.hpp"
#include "study/validate/predictions.hpp"

namespace bubblesim::validate {

/// One kind of table.
struct TableLayout {
  std::string name;
  std::vector<std::string> known_by;  ///< The columns that tell it from the later layouts.
  std::vector<std::string> optional;  ///< The others that it reads.
  std::string measured_column;
  double seconds_per_unit = 1;  ///< Of that column.
  /// Rows that agree in these columns do the same job, so a user might choose between them. If there are none, the
  /// rows' requests tell.
  std::vector<std::string> job_columns;
  platform::FittedTo fits;  ///< The constants that its rows say something about.
  Request (*request)(const RunRow&);
  Prediction (*predict)(const RunRow&, const Request&, Resources&);
};

/// Those that any layout reads, with the main layout's first.
std::vector<std::string> known_headings();

/// Throws InputError if the table's columns are those of no layout. Warns of each column that the layout does not read.
const TableLayout& layout_of(const RunTable& table);

}  // namespace bubblesim::validate
