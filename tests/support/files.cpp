#include "tests/support/files.hpp"

#include <cstdlib>
#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/core/files.hpp"

namespace bubblesim::testing {

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "bubblesim test-XXXXXX") {
  invariant(mkdtemp(folder_.data()) != nullptr, "cannot make a scratch folder");
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  write_file(path(name), content);
  return path(name);
}

std::string source_path(const std::string& relative) { return BUBBLESIM_SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return BUBBLESIM_BINARY_DIR "/" + relative; }

}  // namespace bubblesim::testing
