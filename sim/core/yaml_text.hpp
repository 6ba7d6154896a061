#pragma once

#include <string>

namespace bubblesim::inline core {

/// The text with plain spaces for the no-break ones that stand in its indentation or beside its punctuation, as they do
/// in YAML copied from a web page, and with JSON's surrogate pairs decoded. Throws InputError if it plainly has over
/// `limits::yaml_nodes` values, which the parser would take long to find.
std::string screened_yaml(const std::string& text, const std::string& file);

}  // namespace bubblesim::inline core
