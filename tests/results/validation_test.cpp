#include <gtest/gtest.h>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

TEST(Results, ValidationIsCurrent) {
  const std::string folder = testing::source_path("results/validation/");
  const testing::Scratch scratch;
  const testing::Finished run = testing::program(
      {"validate", folder + "published", "--targets", folder + "targets.csv", "--page", scratch.path("page.md")});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(read_text(folder + "README.md"), read_text(scratch.path("page.md"))) << "run scripts/validate";
}

}  // namespace
}  // namespace bubblesim
