#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/core/embedded.hpp"
#include "study/request/request.hpp"
#include "study/validate/run_table.hpp"

/// The flags that a table's descriptive cells stand for, from vocabulary.csv.
namespace bubblesim::validate {

/// Longer cells are never matched, since std::regex recurses.
constexpr std::size_t longest_description = 200;

/// The flags for the cell of `column`, by the patterns of `kind`. Nothing if none matches the whole cell.
std::optional<std::string> flags_for_cell(const RunRow& row, const std::string& column, const std::string& kind);

/// Gives those flags, if the cell is not empty and `groups` has them. Throws InputError if it matches no pattern.
void read_description(const RunRow& row, const std::string& column, const std::vector<OptionGroup>& groups,
                      Request& request, const std::string& kind = "");

/// Gives those of `flags` that `groups` has, in place of any earlier values.
void give_flags(const std::string& flags, const Place& place, const std::vector<OptionGroup>& groups, Request& request);

std::span<const EmbeddedFile> vocabulary_files();

}  // namespace bubblesim::validate
