#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bubblesim::inline core {

/// Drops white space, no-break spaces included, from both ends.
std::string_view trim(std::string_view text);

/// The trimmed pieces between any of `separators`. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, std::string_view separators);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// ASCII letters in lower case.
std::string lowercase(std::string_view text);

/// Replaces control characters, so that text from a file cannot break a line or steer the terminal.
std::string printable(std::string_view text);

/// `text` in single quotes for a message, cut short if it is long.
std::string in_quotes(std::string_view text);

/// "1 GPU", "2 GPUs". `many` defaults to `one` with an s.
std::string counted(std::int64_t count, std::string_view one, std::string_view many = {});

/// The 64-bit FNV-1a hash in hexadecimal. It detects changed input, and is stored in files: it must never change.
std::string fingerprint(std::string_view text);

}  // namespace bubblesim::inline core
