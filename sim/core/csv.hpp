#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim::inline core {

/// Visits the trimmed cells of each record, with the line on which it starts. The separator is whichever of comma,
/// semicolon and tab the first record has most of. Skips empty records, comments (#) and Excel's "sep=" line.
/// Throws InputError for a quotation mark that is never closed, or for more than `most_columns` cells.
void read_csv(std::string_view text, const std::string& file, std::size_t most_columns,
              const std::function<void(std::vector<std::string>& cells, const Place&)>& visit);

/// `text` as one cell, in quotation marks only if it needs them.
std::string csv_cell(std::string_view text);

}  // namespace bubblesim::inline core
