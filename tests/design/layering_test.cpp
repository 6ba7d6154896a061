#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <regex>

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
const std::vector<std::string> product{"sim", "planners", "study", "cli"};

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

/// The first group of each match.
std::vector<std::string> matches(const std::string& text, const std::string& pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

std::string source(const std::string& path) { return read_text(testing::source_path(path)); }

TEST(Includes, PointUpTheManualsTableOfFolders) {
  const std::string manual = source("docs/development.md");
  std::map<std::string, std::size_t> layer;
  for (const std::string& cell : matches(manual.substr(0, manual.find("## Where to add")), R"(\n\| (`[^|]+))")) {
    for (const std::string& folder : matches(cell, "`([a-z/]+)`")) layer.emplace(folder, layer.size());
  }
  const std::vector<std::string> files = sources_with("#include \"", product);
  EXPECT_GT(files.size(), 100U);
  for (const std::string& file : files) {
    ASSERT_TRUE(layer.contains(folder_of(file))) << "the table lacks the folder of " << file;
    for (const std::string& included : matches(source(file), "#include \"([^\"]+)")) {
      const auto found = layer.find(folder_of(included));
      EXPECT_TRUE(found != layer.end() && found->second <= layer.at(folder_of(file)))
          << file << " includes " << included;
    }
  }
}

TEST(Headers, ThatAreNotInstalledUseTheirFoldersNamespace) {
  const std::string installed = source("cmake/install.cmake");
  for (const std::string& file : sources_with("#pragma once", product)) {
    if (installed.find(file) != std::string::npos) continue;
    const std::string folder = folder_of(file);
    const std::string own = folder == "planners/inference" ? "planning" : split(folder, "/").at(1);
    EXPECT_THAT(matches(source(file), "\nnamespace (bubblesim[a-z_: ]*) \\{"),
                ::testing::Contains(::testing::HasSubstr(own)))
        << file;
  }
}

TEST(Includes, ConfineEachLibrary) {
  EXPECT_EQ(sources_with("#include <simgrid", product, "sim/engine/"), nowhere);
  EXPECT_EQ(sources_with("#include <glpk", product, "planners/schedule/"), nowhere);
  EXPECT_EQ(sources_with("#include <pugixml", product, "sim/platform/"), nowhere);
  EXPECT_EQ(sources_with("#include <yaml-cpp", product, "sim/core/"), nowhere);
  EXPECT_EQ(sources_with("#include <CLI/", product, "cli/frame/command_line.cpp"), nowhere);
}

TEST(Strategies, AreKnownByNameOnlyInTheirTables) {
  std::vector<std::string> names = names_in(strategies());
  for (const std::string& name : names_in(inference::planning::inference_strategies())) names.push_back(name);
  std::erase(names, "auto");  // Also an ordinary word in configs.
  std::erase(names, "fsdp");  // Also the library, whose style of sharding a plan may follow.
  for (const std::string& name : names) {
    EXPECT_EQ(sources_with('"' + name + '"', {"sim", "planners/model", "planners/tune"}), nowhere) << name;
    EXPECT_EQ(sources_with("== \"" + name + '"', {"study", "cli"}, "study/validate/"), nowhere) << name;
  }
}

}  // namespace
}  // namespace bubblesim
