#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim::inline core {

/// Comments (#) and Excel's "sep=" line.
bool is_csv_remark(std::string_view line);

/// Visits the trimmed cells of each record, with the line on which it starts. The separator is whichever of comma,
/// semicolon and tab the first record has most of. Skips empty records, and lines that it `skips`.
/// Throws InputError for a quotation mark that is never closed, or for more than `most_columns` cells.
void read_csv(std::string_view text, const std::string& file, std::size_t most_columns,
              const std::function<void(std::vector<std::string>& cells, const Place&)>& visit,
              const std::function<bool(std::string_view line)>& skips = is_csv_remark);

/// `text` as one cell, in quotation marks only if it needs them.
std::string csv_cell(std::string_view text);

}  // namespace bubblesim::inline core
