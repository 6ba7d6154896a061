#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using testing::shell_word;

TEST(Release, AClientOfEveryInstalledHeaderBuildsAndRuns) {
  const testing::Finished finished = testing::shell(fmt::format(
      "cmake --install {} --prefix prefix >&2 && cmake -S {} -B client -DCMAKE_PREFIX_PATH=\"$PWD/prefix\" >&2 && "
      "cmake --build client >&2 && client/client run --workload tiny-unet --platform rtx3090-2 --microbatches 1 "
      "--strategy there-and-back",
      shell_word(testing::build_path("")), shell_word(testing::source_path("tests/release/package/client"))));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, ::testing::HasSubstr("there-and-back"));
}

}  // namespace
}  // namespace bubblesim
