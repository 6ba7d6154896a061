#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <regex>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

namespace fs = std::filesystem;
using testing::shell_word;
using testing::source_path;

std::vector<std::string> pages() {
  std::vector<std::string> found{"README.md"};
  for (const auto& entry : fs::recursive_directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") found.push_back(entry.path().lexically_relative(source_path("")));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string whole_manual() {
  std::string text;
  for (const std::string& page : pages()) text += read_text(source_path(page));
  return text;
}

/// The contents of a page's code blocks of one language.
std::vector<std::string> blocks_in(const std::string& page, const std::string& language) {
  const std::string text = read_text(source_path(page));
  const std::string opening = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

/// Runs commands as in a checkout with `bubblesim` on the path, and returns what they print.
std::string run_in_checkout(const std::string& commands) {
  const testing::Finished finished = testing::shell(
      fmt::format("set -e; for folder in platforms workloads results examples; do cp -r {0}/$folder .; done\n"
                  "mkdir scripts bin; cp -r {0}/scripts/examples scripts; ln -s {1} scripts/run; ln -s {1} bin; "
                  "PATH=\"$PWD/bin:$PATH\"\n{2}",
                  shell_word(source_path("")), shell_word(testing::build_path("bubblesim")), commands));
  EXPECT_EQ(finished.status, 0) << commands << finished.err;
  return finished.out;
}

class Page : public ::testing::TestWithParam<std::string> {};

TEST_P(Page, HasCommandsThatRunAndLinksThatLeadSomewhere) {
  const std::string text = read_text(source_path(GetParam()));
  EXPECT_TRUE(text.starts_with("# "));
  const std::regex link(R"(\]\(([^):#]+)[#)])");
  for (std::sregex_iterator match(text.begin(), text.end(), link); match != std::sregex_iterator(); ++match) {
    EXPECT_TRUE(fs::exists(fs::path(source_path(GetParam())).parent_path() / match->str(1))) << match->str(1);
  }
  // The tests of the Python tools run these two.
  if (GetParam() == "docs/pytorch.md" || GetParam() == "docs/profiling.md") return;
  const std::string printed = run_in_checkout(join(blocks_in(GetParam(), "sh"), "\n"));
  for (const std::string& shown : blocks_in(GetParam(), "output")) EXPECT_THAT(printed, ::testing::HasSubstr(shown));
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, ::testing::ValuesIn(pages()), [](const auto& page) {
  return std::regex_replace(std::regex_replace(page.param, std::regex(R"(^docs/|\.md$)"), ""), std::regex("[-/]"), "_");
});

TEST(Help, OfEveryCommandHasAnExampleThatRuns) {
  EXPECT_THAT(testing::program({"--version"}).out, ::testing::StartsWith("bubblesim "));
  for (const char* command : {"run", "compare", "tune", "sweep", "infer", "workload", "platform", "platform generate",
                              "platform import", "validate", "calibrate", "reference"}) {
    const std::string help = run_in_checkout(fmt::format("bubblesim {} --help", command));
    const std::size_t heading = help.find("\nExample");
    ASSERT_NE(heading, std::string::npos) << command;
    const std::string first = split(help.substr(heading + 1), "\n").at(1);
    EXPECT_THAT(first, ::testing::StartsWith(fmt::format("bubblesim {}", command)));
    run_in_checkout("cp scripts/examples/topo.txt .; printf 'gpu,gpus,bytes,time_us\\nA100,2,1024,12' >runs.csv\n" +
                    first);
  }
}

TEST(Manual, HasTheReferenceThatTheDeclarationsGive) {
  const testing::Finished check = testing::shell(shell_word(source_path("scripts/reference")) + " --check --program " +
                                                 shell_word(testing::build_path("bubblesim")));
  EXPECT_EQ(check.status, 0) << check.err;
}

void expect_defined(const Json& value, const std::string& manual) {
  for (const auto& item : value.items()) {
    // These are keyed by the names of options and units.
    if (item.key() == "settings" || item.key() == "kept" || item.key() == "recomputed") continue;
    if (value.is_object()) {
      EXPECT_TRUE(std::regex_search(manual, std::regex("[`.]" + item.key() + "`"))) << item.key() << " is not defined";
    }
    if (item.value().is_structured()) expect_defined(item.value(), manual);
    if (value.is_array() && item.key() == "1") break;
  }
}

TEST(Manual, DefinesEveryOutputField) {
  const std::string manual = whole_manual();
  for (const char* command :
       {"compare --workload sd15 --platform v100-2x8 --strategies pulse,adapipe --microbatch-size 32",
        "tune --workload tiny-unet --platform rtx3090-2 --global-batch 4",
        "infer --workload sd15 --platform rtx3090-2 --strategies hybrid-cfg,distrifusion",
        "workload sd15 --encoders step", "workload", "platform v100-2x8", "platform"}) {
    SCOPED_TRACE(command);
    Json document = testing::program_json(split(command, " "));
    expect_defined(document, manual);
  }
}

}  // namespace
}  // namespace bubblesim
