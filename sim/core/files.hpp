#pragma once

#include <string>
#include <string_view>

#include "sim/core/descriptor.hpp"

namespace bubblesim {

/// A file's text as `decode_text` gives it. Throws InputError if it is missing, a folder or over the size limit.
std::string read_text(const std::string& path);

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or Windows-1252 with any line ends.
/// Throws InputError, naming `file`, for binary data.
std::string decode_text(std::string_view bytes, const std::string& file);

/// Replaces `path` whole or not at all, and creates its folder. A pipe or a device is written in place.
/// Throws InputError for a path that cannot be written, and std::system_error for a failure such as a full disk.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without `commit`, the old file stays.
  ~OutputFile();

  void write(std::string_view content);
  void commit();

 private:
  void flush(std::string_view more = {});

  std::string path_, target_;
  std::string draft_;  ///< Empty if the target is written in place, or has been replaced.
  Descriptor file_;
  std::string waiting_;
};

/// An OutputFile with this content.
void write_file(const std::string& path, std::string_view content);

}  // namespace bubblesim
