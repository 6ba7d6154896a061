#include "sim/core/presets.hpp"

#include "sim/core/embedded.hpp"

namespace bubblesim::inline core {

std::vector<std::string> preset_names(std::string_view folder, std::string_view extension) {
  const std::string prefix = std::string(folder) + '/';
  std::vector<std::string> names;
  for (const EmbeddedFile& file : preset_files()) {
    std::string_view name = file.path;
    if (!name.starts_with(prefix) || !name.ends_with(extension)) continue;
    name.remove_prefix(prefix.size());
    name.remove_suffix(extension.size());
    if (name.find('/') == std::string_view::npos) names.emplace_back(name);
  }
  return names;
}

std::optional<std::string_view> preset_text(std::string_view folder, std::string_view name,
                                            std::string_view extension) {
  const std::string path = std::string(folder).append("/").append(name).append(extension);
  for (const EmbeddedFile& file : preset_files()) {
    if (file.path == path) return file.text;
  }
  return std::nullopt;
}

}  // namespace bubblesim::inline core
