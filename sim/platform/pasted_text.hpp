#pragma once

#include <string>
#include <vector>

namespace bubblesim::platform {

struct PastedLine {
  int number = 0;  ///< From 1.
  std::vector<std::string> words;
};

/// The lines of a terminal's output that hold any words. Colour escapes (whole, or as copying mangles them), table
/// bars and the tags that mpirun puts before a line are dropped.
std::vector<PastedLine> pasted_lines(const std::string& text, const std::string& file);

}  // namespace bubblesim::platform
