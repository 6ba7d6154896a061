#pragma once

#include <span>
#include <string_view>

namespace bubblesim::inline core {

/// A text file compiled into the program (cmake/embed.cmake).
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// Everything under platforms/ and workloads/, sorted by path, such as "platforms/gpus/a100.yaml".
std::span<const EmbeddedFile> preset_files();

}  // namespace bubblesim::inline core
