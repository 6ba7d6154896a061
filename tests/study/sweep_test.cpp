#include "study/sweep/study.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "study/request/groups.hpp"
#include "study/sweep/row.hpp"
#include "study/sweep/shard.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

sweep::Study study_with(const std::string& lines) {
  return sweep::parse_study("workload: sd15\nplatform: v100-2x8\n" + lines, "s.yaml");
}

TEST(Study, BadInputNamesItsLineAndKey) {
  std::string huge = "grid:\n";
  for (const char* key : {"pp", "dp", "tp", "microbatches", "chunks", "waves", "in-flight"})
    huge += std::string("  ") + key + ": [1,2,3,4,5,6,7,8]\n";
  const std::pair<std::string, std::string> cases[] = {
      {"microbatch_size: 2", "s.yaml:3: unknown key 'microbatch_size'"},
      {"grid:\n  ppp: [1]", "s.yaml:4: unknown key 'ppp'"},
      {"grid:\n  pp:\n  - 2\n  - two", "s.yaml:6: pp:"},
      {"grid:\n  link: ['nic*=10gbps']", "s.yaml:4: link:"},
      {"grid:\n  strategy: [pluse]", "s.yaml:4: strategy: unknown strategy"},
      {"grid:\n  strategy: ['1f1b:skips=sideways']", "s.yaml:4: 1f1b:skips:"},
      {"grid:\n  workload: [absent.yaml]", "s.yaml:4: workload: there is no file"},
      {"stack: megatorn", "s.yaml:3: stack: unknown stack"},
      {"grid:\n  steps: [0]", "s.yaml:4: steps:"},
      {"grid:\n  pp: []", "s.yaml:4: pp: the axis has no values"},
      {"grid:\n  pp: [2, 2]", "s.yaml:4: pp: '2' is listed twice"},
      {"grid:\n  pp: [2]\n  shape: [{pp: 4}]", "s.yaml:5: pp: the axis 'pp' sets this too"},
      {"pp: [2, 4]", "s.yaml:3: pp: takes one value"},
      {"format: 2", "s.yaml:3: format: format 2 is newer"},
      {huge, "s.yaml:3: grid: 2097152 points are over the limit"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT(input_error([&] { check_study(study_with(entry.first)); }), ::testing::StartsWith(entry.second));
  }
}

TEST(Study, AxesOverrideOrAddToWhatIsFixed) {
  const sweep::Study study = study_with(R"(pp: 8
link: nvlink*=1GB/s
cuts: [3, 7]
strategies: [gpipe, 1f1b]
grid:
  shape: [{pp: 2, dp: 8}, {name: narrow, dp: 1}]
  link: [default, nic*=1Gbps]
)");
  ASSERT_EQ(study.points, 8);
  EXPECT_EQ(study.axes[0].values[0].text, "pp=2 dp=8");
  EXPECT_EQ(study.axes[0].values[1].text, "narrow");
  const Options first = sweep::point_options(study, 0), last = sweep::point_options(study, 7);
  EXPECT_EQ(first.text("pp"), "2");
  EXPECT_EQ(first.text("cuts"), "3,7");
  EXPECT_EQ(first.all("link").size(), 1U);
  EXPECT_EQ(last.text("pp"), "8");
  EXPECT_EQ(last.text("strategy"), "1f1b");
  EXPECT_EQ(last.all("link").size(), 2U);
}

TEST(Study, AnAxisOfMapsMayHaveTheNameOfAFlag) {
  const std::pair<std::string, sweep::Question> kinds[] = {{"global-batch: 8", sweep::Question::run},
                                                           {"steps: 8", sweep::Question::infer}};
  for (const auto& [fixed, question] : kinds) {
    for (const std::string& name : names_in(all_options())) {
      if (name == "set" || name == "link") continue;  // A map is their own value.
      const sweep::Study study = study_with(fmt::format("{}\ngrid:\n  {}: [{{platform: a100-8x8}}]", fixed, name));
      EXPECT_EQ(study.question, question) << name;
      EXPECT_EQ(sweep::point_options(study, 0).text("platform"), "a100-8x8") << name;
    }
  }
  EXPECT_EQ(study_with("grid:\n  gpus: [{platform: a100-8x8}]").question, sweep::Question::infer);
}

TEST(Row, NoPartOfALinePassesForARow) {
  const std::string line = sweep::encode_row({7, Status::ok, R"({"a":1})", "{}"});
  EXPECT_EQ(sweep::decode_row(line).value_or(sweep::Row{}).point, 7);
  for (std::size_t size = 0; size < line.size(); ++size) EXPECT_FALSE(sweep::decode_row(line.substr(0, size)));
}

sweep::Shard shard_under(const std::vector<std::pair<const char*, const char*>>& variables) {
  for (const auto& [name, value] : variables) setenv(name, value, 1);
  sweep::Shard shard{-1, -1};
  input_error([&] { shard = sweep::launcher_shard(); });
  for (const auto& variable : variables) unsetenv(variable.first);
  return shard;
}

TEST(Shard, ComesFromTheInnermostLauncher) {
  EXPECT_EQ(shard_under({{"PMI_RANK", "2"}, {"PMI_SIZE", "5"}, {"SLURM_PROCID", "1"}, {"SLURM_NTASKS", "2"}}),
            (sweep::Shard{2, 5}));
  EXPECT_EQ(shard_under({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}, {"SLURM_JOB_ID", "9"}, {"SLURM_STEP_ID", "0"}}),
            (sweep::Shard{0, 4}));
  EXPECT_EQ(shard_under({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}, {"SLURM_JOB_ID", "9"}}), (sweep::Shard{0, 1}));
  EXPECT_EQ(shard_under({{"SLURM_ARRAY_TASK_ID", "3"}, {"SLURM_ARRAY_TASK_COUNT", "4"}}), (sweep::Shard{3, 4}));
  EXPECT_EQ(shard_under({{"SLURM_ARRAY_TASK_ID", "3"}, {"SLURM_ARRAY_TASK_MAX", "7"}, {"SLURM_ARRAY_TASK_COUNT", "2"}}),
            (sweep::Shard{-1, -1}));
}

TEST(Shard, SharesOutEveryValueOfTheLastAxis) {
  int even = 0, all = 0;
  for (int point = 0; point < 200; ++point) {
    all += sweep::shard_of(point, 2);
    even += point % 2 == 0 ? sweep::shard_of(point, 2) : 0;
  }
  EXPECT_EQ(all, 100);
  EXPECT_NEAR(even, 50, 10);
}

}  // namespace
}  // namespace bubblesim::testing
