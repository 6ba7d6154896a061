#pragma once

#include <string>
#include <string_view>

namespace bubblesim::testing {

/// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string folder_;
};

/// The path of a file in the project, and of one in the build folder.
std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

}  // namespace bubblesim::testing
