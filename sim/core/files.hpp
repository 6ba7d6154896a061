#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sim/core/descriptor.hpp"

namespace bubblesim::inline core {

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
  /// Without `commit`, the old file stays. A killed process leaves a hidden draft only on a file system that has no
  /// unnamed files, such as NFS.
  ~OutputFile();

  void write(std::string_view content);
  void commit();

 private:
  void flush(std::string_view more = {});
  /// Calls `make` with names beside the target until it finds one that is free.
  void name_draft(const std::function<bool(const char* name)>& make);

  std::string path_;
  std::string target_;  ///< Empty if the path is written in place.
  std::string draft_;   ///< Empty while the new file has no name of its own.
  Descriptor file_;
  std::string waiting_;
};

/// An OutputFile with this content.
void write_file(const std::string& path, std::string_view content);

}  // namespace bubblesim::inline core
