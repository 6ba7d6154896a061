#pragma once

#include "study/validate/run_table.hpp"

namespace bubblesim::validate {

/// Rewrites the numbers in `columns` without thousands marks and with a decimal point. Whether 1.250 or 1,250 is a
/// little over one is told by the table's other numbers, and failing that by its separator if that is a comma. Throws
/// InputError where nothing tells, or where the table has both ways.
void unify_number_marks(RunTable& table, const std::vector<std::string>& columns, bool separated_by_commas);

}  // namespace bubblesim::validate
