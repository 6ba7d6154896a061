#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

// The corpus holds the fuzzers' seeds and what they have found. A file's name starts with what must happen to it.
TEST(Corpus, IsAcceptedOrRefusedAsItsNamesSay) {
  int files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(testing::source_path("tests/fuzz/corpus"))) {
    if (entry.is_directory()) continue;
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    const bool good = entry.path().filename().string().starts_with("good");
    EXPECT_EQ(testing::accepts(entry.path().parent_path().filename().string(), bytes.str()), good) << entry.path();
    ++files;
  }
  EXPECT_GT(files, 10);
}

}  // namespace
}  // namespace bubblesim
