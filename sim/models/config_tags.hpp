#pragma once

#include <string>
#include <string_view>

/// Keys that tools write into a config to say where it came from, and that no model class reads.
namespace bubblesim::models {

/// `value` is the key's text, or empty for a list or a map.
bool is_tool_tag(std::string_view key, std::string_view value);

/// The assumption that the tag `key` changes nothing, and whether a sentence is one.
std::string ignored_tag_sentence(std::string_view key);
bool is_ignored_tag_sentence(std::string_view sentence);

}  // namespace bubblesim::models
