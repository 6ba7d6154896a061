#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/output/sweep_csv.hpp"
#include "sim/core/files.hpp"
#include "study/sweep/journal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

const std::string study_head = "workload: model.yaml\nplatform: v100-2x8\n";
/// 18 points, of which those at pp 8 have too few layers and those at size 3 do not divide the batch.
const std::string small_grid =
    "global-batch: 64\ngrid:\n  strategy: [gpipe, 1f1b]\n  pp: [2, 4, 8]\n  microbatch-size: [1, 2, 3]\n";

class Sweep : public ::testing::Test {
 protected:
  Sweep() {
    write_model("10ms");
    write_study(small_grid);
  }

  void write_model(const std::string& time) const {
    std::string trace = "layers:\n";
    for (const char* name : {"a", "b", "c", "d"})
      trace += std::string("  - {name: ") + name + ", forward_time: " + time + ", output_bytes: 8MB}\n";
    scratch.write("my study/model.yaml", trace);
  }
  void write_study(const std::string& body) const { scratch.write("my study/study.yaml", study_head + body); }

  /// In `script`, `sweep OUT FLAGS` runs the study.
  Finished script(const std::string& lines) const {
    return shell("cd " + shell_word(scratch.path()) + "; B=" + shell_word(build_path("bubblesim")) + R"(
sweep() { out=$1; shift; "$B" sweep "my study/study.yaml" --out "$out" "$@"; }
)" + lines);
  }

  /// Runs `lines` while `$!`, a sweep of three points into `out`, has one row and cannot finish the second point.
  ///
  /// That point's workload is a link through /proc/self/cwd. The sweep checks it from our folder, where it is a model.
  /// Its worker opens it from the study's folder, where it is a pipe that nobody writes to. Afterwards both are models.
  Finished while_a_sweep_waits(const std::string& out, const std::string& lines) const {
    write_study("pp: 4\ngrid:\n  workload: [model.yaml, second.yaml, third.yaml]\n");
    Finished run = script("into=" + out + R"(
cp 'my study/model.yaml' gate; cp gate 'my study/third.yaml'; ln -sf /proc/self/cwd/gate 'my study/second.yaml'
rm -f 'my study/gate'; mkfifo 'my study/gate'
$B sweep 'my study/study.yaml' --jobs 1 --out $into >/dev/null &
until grep -qs ok $into/rows/*.rows || ! kill -0 $!; do sleep 0.01; done
)" + lines);
    EXPECT_EQ(script("rm 'my study/gate' && cp gate 'my study'").status, 0);
    return run;
  }

  Json results_in(const std::string& out) const {
    return Json::parse(read_text(scratch.path(out + "/results.json"))).at("results");
  }

  void expect_as_one_process(const std::string& out) const {
    ASSERT_EQ(script("sweep alone --jobs 1").status, 0);
    for (const char* file : {"/results.json", "/results.csv", "/report.html"}) {
      EXPECT_TRUE(read_text(scratch.path(out + file)) == read_text(scratch.path(std::string("alone") + file)))
          << out << file;
    }
  }

  Scratch scratch;
};

TEST_F(Sweep, RowsAreInGridOrderAndEqualRun) {
  ASSERT_EQ(script("sweep out --jobs 3").status, 0);
  Json results = results_in("out");
  ASSERT_EQ(results.size(), 18U);
  EXPECT_EQ(results[13]["point"], Json({{"strategy", "1f1b"}, {"pp", "4"}, {"microbatch-size", "2"}}));
  EXPECT_EQ(results[2]["status"], "infeasible");
  EXPECT_THAT(results[2]["reason"].get<std::string>(), HasSubstr("not a multiple"));
  EXPECT_THAT(results[6]["reason"].get<std::string>(), HasSubstr("layers"));

  const Finished run = script(
      "cd 'my study'; $B run --workload model.yaml --platform v100-2x8 --global-batch 64 --pp 4 --microbatch-size 2 "
      "--json");
  results[13].erase("point");
  EXPECT_EQ(nlohmann::json::parse(results[13].dump()), nlohmann::json::parse(run.out)["results"][0]);
  expect_as_one_process("out");
}

TEST_F(Sweep, MergeNamesMissingShardsAndThenEqualsOneProcess) {
  const Finished early = script("sweep out --shard 1/4 && sweep out --shard 2/4 && $B sweep --merge out");
  EXPECT_EQ(early.status, 2);
  EXPECT_THAT(early.err, HasSubstr("shards 0/4, 3/4"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out/results.csv")));
  ASSERT_EQ(script("sweep out --shard 0/4 && sweep out --shard 3/4 && rm out/results.* && $B sweep --merge out").status,
            0);
  expect_as_one_process("out");
}

TEST_F(Sweep, MergeNamesTheFewestShardsAndPassesOverCopies) {
  const Finished early = script(R"(sweep out --shard 0/5 && sweep out --shard 0/2
for rows in out/rows/*-0-of-2.rows; do cp "$rows" "${rows%.rows} (1).rows"; done
$B sweep --merge out)");
  EXPECT_THAT(early.err, HasSubstr("unfinished: shard 1/2;"));
}

TEST_F(Sweep, OpenMpiRanksTakeAShardEach) {
  const Finished run = script(std::string("mpirun --oversubscribe --host localhost:3 --mca oob_tcp_if_include lo ") +
                              (geteuid() == 0 ? "--allow-run-as-root" : "") +
                              " -np 3 $B sweep 'my study/study.yaml' --out out && $B sweep --merge out");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(sweep::journals_in(scratch.path("out")).size(), 3U);
  expect_as_one_process("out");
}

TEST_F(Sweep, SrunInsideASlurmArrayMultipliesTheShards) {
  const Finished run = script(
      R"(export SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=3 SLURM_ARRAY_TASK_STEP=2 SLURM_ARRAY_TASK_COUNT=2 SLURM_STEP_NUM_TASKS=2
for task in 1 3; do for rank in 0 1; do export SLURM_ARRAY_TASK_ID=$task SLURM_PROCID=$rank; sweep out || exit 1; done; done)");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(sweep::journals_in(scratch.path("out")).size(), 4U);
  expect_as_one_process("out");
}

TEST_F(Sweep, ResumesAfterAFullDisk) {
  // The limit leaves room for the platform, which reaches SimGrid as a file in memory, and not for all rows.
  const Finished full = script("ulimit -f 80; sweep out --jobs 1");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("the same command resumes"));
  EXPECT_THAT(script("sweep out").err, HasSubstr("resuming"));
  expect_as_one_process("out");
}

TEST_F(Sweep, ResumesAfterCtrlCAndAKillAndRefusesASecondProcess) {
  const Finished stopped = while_a_sweep_waits("a", "sweep a; echo $?; kill -INT $!; wait $!");
  EXPECT_EQ(stopped.out, "1\n");
  EXPECT_THAT(stopped.err, HasSubstr("already running"));
  EXPECT_THAT(stopped.err, HasSubstr("stopped with 1 of 3"));
  EXPECT_EQ(stopped.status, 1);
  EXPECT_EQ(while_a_sweep_waits("b", "kill -KILL $!; wait $!").status, 128 + SIGKILL);
  for (const std::string out : {"a", "b"}) {
    EXPECT_THAT(script("sweep " + out).err, HasSubstr("resuming: 1 of 3"));
    expect_as_one_process(out);
  }
}

TEST_F(Sweep, ADeadWorkerCostsOneRowAndLeavesNoProcess) {
  const Finished run = while_a_sweep_waits("out", R"(
worker=$(cat /proc/$!/task/$!/children | tr -d ' '); engine=$(cat /proc/$worker/task/$worker/children | tr -d ' ')
kill -KILL $worker; wait $!; echo $?; test -n "$engine" && test ! -e /proc/$worker && test ! -e /proc/$engine)");
  EXPECT_EQ(run.out, "0\n");
  EXPECT_EQ(run.status, 0) << run.err;
  std::vector<std::string> reasons;
  for (const Json& result : results_in("out")) {
    if (result["status"] == "failed") reasons.push_back(result["reason"]);
  }
  EXPECT_THAT(reasons, ::testing::ElementsAre(HasSubstr("killed by signal 9")));
  EXPECT_THAT(script("sweep out").err, HasSubstr("2 of 3"));
  expect_as_one_process("out");
}

TEST_F(Sweep, NoticesAChangedStudyInputOrProgram) {
  ASSERT_EQ(script("sweep out").status, 0);
  write_study("# Only a comment.\n" + small_grid);
  EXPECT_THAT(script("sweep out").err, HasSubstr("18 of 18"));
  EXPECT_THAT(script("cp $B other; echo >>other; B=./other; sweep out").err, HasSubstr("the program changed"));
  write_study("transfers: blocking\n" + small_grid);
  EXPECT_THAT(script("sweep out").err, HasSubstr("the study changed"));
  write_study(small_grid);
  write_model("20ms");
  const Finished refused = script("sweep out");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("'model.yaml' changed"));
  ASSERT_EQ(script("sweep out --restart").status, 0);
  expect_as_one_process("out");
}

TEST_F(Sweep, APointMayBeASearchOrAnImage) {
  write_study("global-batch: 32\nauto-tries: 0\ngrid:\n  strategy: [1f1b, tune]\n");
  ASSERT_EQ(script("sweep tuned").status, 0);
  const Json best = Json::parse(
      script("cd 'my study'; $B tune --workload model.yaml --platform v100-2x8 --global-batch 32 --auto-tries 0 --json")
          .out)["results"][0];
  EXPECT_EQ(results_in("tuned")[1]["rerun"], best["rerun"]);
  EXPECT_LT(results_in("tuned")[1]["iteration_seconds"], results_in("tuned")[0]["iteration_seconds"]);

  write_study("strategy: single\ngrid:\n  steps: [10, 20]\n");
  ASSERT_EQ(script("sweep images").status, 0);
  // Two passes a step through four layers of 10 ms.
  EXPECT_NEAR(results_in("images")[1]["latency_seconds"].get<double>(), 20 * 2 * 0.04, 1e-6);
}

TEST(SweepCsv, FlattensFieldsAndKeepsNamesAsText) {
  const std::vector<sweep::Axis> axes{{"strategy", {{"=cmd()"}, {"b"}}}};
  const sweep::StoredResult refused = sweep::stored_result(
      {0, Status::infeasible,
       R"({"point": {}, "strategy": "a", "settings": {}, "status": "infeasible", "reason": "--pp: \"x\", y\nz", "bytes": null})"},
      axes);
  const sweep::StoredResult answered = sweep::stored_result(
      {1, Status::ok,
       R"({"point": {}, "strategy": "b", "settings": {"cuts": [3, 7]}, "status": "ok", "reason": "", "bytes": {"main": -1.5}})"},
      axes);
  output::CsvFields fields;
  fields.add(refused);
  fields.add(answered);
  const std::vector<std::string> columns = fields.names();
  EXPECT_EQ(output::csv_heading(axes, columns) + output::csv_line(axes, columns, refused) +
                output::csv_line(axes, columns, answered),
            "strategy,result.strategy,status,reason,bytes.main,settings.cuts\n"
            "'=cmd(),a,infeasible,\"'--pp: \"\"x\"\", y z\",,\n"
            "b,b,ok,,-1.5,3 7\n");
}

}  // namespace
}  // namespace bubblesim::testing
