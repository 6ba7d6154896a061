#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bubblesim::inline core {

/// The names, without `extension`, of the presets directly in `folder`: ("platforms", ".xml") gives "v100-2x8", ….
std::vector<std::string> preset_names(std::string_view folder, std::string_view extension);

/// The text of the preset `folder`/`name``extension`, if there is one.
std::optional<std::string_view> preset_text(std::string_view folder, std::string_view name, std::string_view extension);

}  // namespace bubblesim::inline core
