#pragma once

#include <string>
#include <string_view>

namespace bubblesim {

/// A file's text as `decode_text` gives it. Throws InputError if it is missing, a folder or over the size limit.
std::string read_text(const std::string& path);

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or Windows-1252 with any line ends.
/// Throws InputError, naming `file`, for binary data.
std::string decode_text(std::string_view bytes, const std::string& file);

/// Replaces `path` whole or not at all, and creates its folder. A pipe or a device is written in place.
/// Throws InputError for a path that cannot be written, and std::system_error for a failure such as a full disk.
void write_file(const std::string& path, std::string_view content);

}  // namespace bubblesim
