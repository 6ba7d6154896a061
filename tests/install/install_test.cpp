#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using testing::shell_word;

const std::string comparison =
    " compare --workload sdxl --platform a100-2x8-ethernet --pp 4 --global-batch 128 --microbatch-size 2";

std::string output_of(const std::string& command) {
  const testing::Finished finished = testing::shell(command);
  EXPECT_EQ(finished.status, 0) << command << '\n' << finished.out << finished.err;
  return finished.out;
}

/// The program must answer as the built one does, and must not know where the checkout was.
void expect_standalone(const std::string& program) {
  EXPECT_EQ(output_of(shell_word(program) + comparison),
            output_of(shell_word(testing::build_path("bubblesim")) + comparison));
  EXPECT_EQ(
      testing::shell(fmt::format("grep -qF {} {}", shell_word(testing::source_path("platforms")), shell_word(program)))
          .status,
      1);
}

TEST(Install, GivesAProgramAndAPackageThatAnotherProjectExtends) {
  const testing::Scratch scratch;
  const std::string prefix = shell_word(scratch.path("prefix"));
  output_of(fmt::format("cmake --install {} --prefix {}", shell_word(testing::build_path("")), prefix));
  expect_standalone(scratch.path("prefix/bin/bubblesim"));

  // No installed header may need one that is not installed.
  output_of(
      fmt::format("cd {}/include/bubblesim && find . -name '*.hpp' -printf '#include \"%P\"\\n' | c++ -std=c++20 "
                  "-fsyntax-only -I. -xc++ -",
                  prefix));

  const std::string example = shell_word(scratch.path("example"));
  output_of(fmt::format(
      "cmake -S {0}/share/doc/bubblesim/examples/own_strategy -B {1} -DCMAKE_PREFIX_PATH={0} && cmake --build {1}",
      prefix, example));
  const Json result =
      Json::parse(output_of(example + "/own_strategy" + comparison + " --strategy breadth-first --json"))
          .at("results")
          .at(0);
  EXPECT_EQ(result.at("strategy"), "breadth-first");
  EXPECT_EQ(result.at("stages").size(), 8U);
  EXPECT_GT(result.at("samples_per_second"), 0);
  EXPECT_THAT(output_of(example + "/own_strategy run --help"), HasSubstr("breadth-first"));
}

TEST(Install, NamesEveryMissingLibraryWithTheCommandThatInstallsIt) {
  const testing::Finished configured =
      testing::shell("cmake -B . -DCMAKE_DISABLE_FIND_PACKAGE_pugixml=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON -S " +
                     shell_word(testing::source_path("")));
  EXPECT_NE(configured.status, 0);
  EXPECT_THAT(configured.err, HasSubstr("sudo apt-get install libpugixml-dev libcli11-dev\n"));
}

TEST(Install, GivesADebianPackageThatNamesItsLibraries) {
  const testing::Scratch scratch;
  const std::string fields =
      output_of(fmt::format("cpack --config {} -B . >&2 && dpkg-deb -x ./*.deb {} && dpkg-deb -f ./*.deb",
                            shell_word(testing::build_path("CPackConfig.cmake")), shell_word(scratch.path("root"))));
  EXPECT_THAT(fields, HasSubstr("libsimgrid"));
  EXPECT_THAT(fields, HasSubstr("libyaml-cpp"));
  expect_standalone(scratch.path("root/usr/bin/bubblesim"));
}

}  // namespace
}  // namespace bubblesim
