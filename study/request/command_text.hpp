#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "study/request/options.hpp"

/// Command lines that come as text in a file. They are never given to a shell.
namespace bubblesim::inline request {

/// As a shell splits `line`, with its quotation marks and backslashes. Throws InputError for an open quotation, and for
/// what a shell would act on, such as a pipe or a variable.
std::vector<std::string> shell_words(std::string_view line, const Place& place);

/// `text` as one word of a command that the user may give to a shell, quoted if it needs to be.
std::string as_shell_word(const std::string& text);

/// Those of `given` that `groups` declare, in their order, as flags for a shell. Each has a space before it.
std::string flags_text(const Options& given, const std::vector<OptionGroup>& groups);

/// `--name value`, `--name=value` and switches, each of which `groups` must declare. All are blamed on `place`'s line.
Options flags_in(std::span<const std::string> words, const std::vector<OptionGroup>& groups, const Place& place);

}  // namespace bubblesim::inline request
