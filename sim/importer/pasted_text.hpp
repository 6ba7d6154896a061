#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bubblesim::importer {

struct PastedLine {
  int number = 0;  ///< From 1.
  std::vector<std::string> words;
};

/// The lines of a terminal's output that hold any words. Colour escapes (whole, or as copying mangles them), table
/// bars, bold marks and the tags that mpirun puts before a line are dropped.
std::vector<PastedLine> pasted_lines(const std::string& text, const std::string& file);

/// The number that the whole word is, if it has no unit.
std::optional<double> plain_number(std::string_view word);

/// The whole number from 0 to 99,999 that follows `prefix` to the end of a word such as "GPU3" or "NV12".
std::optional<int> number_after(std::string_view prefix, std::string_view word);

}  // namespace bubblesim::importer
