#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

TEST(Reproduce, ThePageShowsWhatTheCodeGives) {
  const Finished check =
      shell(shell_word(source_path("scripts/reproduce")) + " --check --program " + shell_word(build_path("bubblesim")));
  EXPECT_EQ(check.status, 0) << check.err;
}

}  // namespace
}  // namespace bubblesim::testing
