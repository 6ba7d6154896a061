#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

std::string built_program() { return shell_word(build_path("bubblesim")); }

TEST(Patience, ShowsProgressWhenRedirectedAndAnswersCtrlC) {
  // The search would take hours. Job control lets a command in the background have its own Ctrl-C.
  const Finished run =
      shell("bash -c " +
            shell_word("set -m; " + built_program() +
                       " tune --workload sdxl --platform a100-8x8 --global-batch 4096 --exhaustive --json 2>progress & "
                       "until grep -qs 'best so far' progress || ! kill -0 $!; do sleep 0.1; done; "
                       "kill -INT -- -$!; wait $!; status=$?; cat progress >&2; exit $status"));
  EXPECT_EQ(run.status, 130);
  EXPECT_THAT(run.err, ::testing::ContainsRegex("[0-9]+/[0-9]+ candidates settled"));
  const Json tuned = Json::parse(run.out);
  EXPECT_EQ(tuned["interrupted"], true);
  EXPECT_EQ(tuned["results"][0]["status"], "ok");
}

TEST(Patience, OutputPathsAreCheckedBeforeTheWork) {
  const Scratch folder;
  const std::string inside_a_file = folder.write("file", "") + "/out";
  for (const char* command : {"run", "compare", "tune", "infer"}) {
    const Finished run = program({command, "--workload", "no-such-model", "--gpu", "a100", "--report", inside_a_file});
    EXPECT_THAT(run.err, ::testing::HasSubstr("cannot write")) << command;
  }
}

TEST(Patience, ARunTooLargeForTheMemoryIsRefused) {
  const Finished run = shell("ulimit -v 2000000; " + built_program() +
                             " run --workload tiny-unet --platform a100-8x8 --pp 8 --microbatches 400000");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, ::testing::HasSubstr("to simulate, and this process may use 1.91 GiB"));
}

}  // namespace
}  // namespace bubblesim::testing
