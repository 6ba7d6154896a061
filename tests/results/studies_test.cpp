#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

void expect_current_page(const std::string& study) {
  const Finished check =
      shell(fmt::format("{} --check --program {}", shell_word(source_path("results/" + study + "/regenerate.py")),
                        shell_word(build_path("bubblesim"))));
  EXPECT_EQ(check.status, 0) << check.err;
}

void expect_current_sweep(const std::string& study) {
  const Scratch scratch;
  const std::string folder = source_path("results/" + study + "/");
  ASSERT_EQ(program({"sweep", folder + "study.yaml", "--out", scratch.path()}).status, 0);
  for (const char* file : {"results.csv", "results.json"}) {
    EXPECT_TRUE(read_text(folder + file) == read_text(scratch.path(file)))
        << file << " is out of date; run scripts/regenerate";
  }
}

TEST(Results, OfTheGridAreCurrent) { expect_current_sweep("grid"); }
TEST(Results, OfTheBandwidthSweepAreCurrent) {
  expect_current_sweep("bandwidth");
  const Finished check = shell(shell_word(source_path("results/bandwidth/regenerate.py")) + " --check");
  EXPECT_EQ(check.status, 0) << check.err;
}
TEST(Results, OfAutoAreCurrent) { expect_current_page("auto"); }
TEST(Results, OfInferenceAreCurrent) { expect_current_page("inference"); }

TEST(Results, HoldEveryBoldFigureOfTheReadme) {
  const std::regex page(R"(\]\((results/[^)]+)\))");
  const std::regex bold(R"(\*\*([^*]+)\*\*)");
  int figures = 0;
  for (const std::string& line : split(read_text(source_path("README.md")), "\n")) {
    std::smatch link;
    if (!std::regex_search(line, link, page)) continue;
    const std::string source = join(split(read_text(source_path(link.str(1))), "\n"), " ");
    for (std::sregex_iterator figure(line.begin(), line.end(), bold); figure != std::sregex_iterator();
         ++figure, ++figures) {
      EXPECT_NE(source.find(figure->str(1)), std::string::npos) << figure->str(1) << " is not in " << link.str(1);
    }
  }
  EXPECT_GT(figures, 0);
}

}  // namespace
}  // namespace bubblesim::testing
