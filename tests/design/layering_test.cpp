#include <gtest/gtest.h>

#include <filesystem>

#include "planners/inference/strategies.hpp"
#include "planners/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

/// The source files under `folders` that contain `text` and whose path does not start with `except`.
std::vector<std::string> sources_with(const std::string& text, const std::vector<std::string>& folders,
                                      const std::string& except = "/") {
  std::vector<std::string> found;
  for (const std::string& folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(testing::source_path(folder))) {
      const std::string path = entry.path().lexically_relative(testing::source_path("")).string();
      if (!path.ends_with("pp") || path.starts_with(except)) continue;
      if (read_text(entry.path()).find(text) != std::string::npos) found.push_back(path);
    }
  }
  return found;
}

const std::vector<std::string> nowhere;
const std::vector<std::string> product{"sim", "planners", "cli"};

TEST(Includes, PointOneWay) {
  EXPECT_NE(sources_with("#include \"sim/", {"planners"}), nowhere);
  EXPECT_EQ(sources_with("#include \"planners/", {"sim"}), nowhere);
  EXPECT_EQ(sources_with("#include \"cli/", {"sim", "planners"}), nowhere);
  EXPECT_EQ(sources_with("#include \"tests/", product), nowhere);
}

TEST(Includes, ConfineEachLibrary) {
  EXPECT_EQ(sources_with("#include <simgrid", product, "sim/engine/simgrid_world.cpp"), nowhere);
  EXPECT_EQ(sources_with("#include <glpk", product, "planners/schedule/"), nowhere);
  EXPECT_EQ(sources_with("#include <pugixml", product, "sim/platform/"), nowhere);
  EXPECT_EQ(sources_with("#include <yaml-cpp", product, "sim/core/"), nowhere);
  EXPECT_EQ(sources_with("#include <CLI/", product, "cli/frame/command_line.cpp"), nowhere);
}

TEST(Simulator, KnowsNoStrategyByName) {
  std::vector<std::string> names = names_in(strategies());
  for (const std::string& name : names_in(inference_strategies())) names.push_back(name);
  std::erase(names, "auto");  // Also an ordinary word in configs.
  for (const std::string& name : names) EXPECT_EQ(sources_with('"' + name + '"', {"sim"}), nowhere) << name;
}

}  // namespace
}  // namespace bubblesim
