// Release 0.1.0 wrote `files/`, apart from the GPU profile, the stack and the study, which it only reads. `printed/` is
// what it answered. Neither is ever regenerated: a failure here is a break for someone who kept their files.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::IsSupersetOf;

std::string printed(const std::string& name) {
  return read_text(testing::source_path("tests/release/printed/" + name));
}

/// Runs today's program in `folder`, on a copy of the release's files.
Json answer_in(const testing::Scratch& folder, const std::string& arguments) {
  std::filesystem::copy(testing::source_path("tests/release/files"), folder.path(),
                        std::filesystem::copy_options::recursive);
  const testing::Finished finished =
      testing::shell("cd " + testing::shell_word(folder.path()) + " && " +
                     testing::shell_word(testing::build_path("bubblesim")) + " " + arguments + " --json");
  if (finished.status != 0) throw std::runtime_error(finished.err);
  return Json::parse(finished.out);
}

/// Every field of `then` must be in `now`, with the same value unless it lies under a key of `free_to_change`.
void expect_kept(const Json& then, const Json& now, const std::set<std::string>& free_to_change,
                 const std::string& path = "", bool same_value = true) {
  if (then.is_object()) {
    for (const auto& [key, value] : then.items()) {
      if (!now.contains(key)) {
        ADD_FAILURE() << path << '/' << key << " is gone";
        continue;
      }
      expect_kept(value, now.at(key), free_to_change, fmt::format("{}/{}", path, key),
                  same_value && !free_to_change.contains(key));
    }
  } else if (then.is_array()) {
    ASSERT_TRUE(now.is_array()) << path;
    EXPECT_TRUE(!same_value || then.size() == now.size()) << path << " has " << now.size() << " items";
    for (std::size_t item = 0; item < std::min(then.size(), now.size()); ++item) {
      expect_kept(then[item], now[item], free_to_change, fmt::format("{}/{}", path, item), same_value);
    }
  } else {
    EXPECT_TRUE(!same_value || then == now) << path << " was " << then << " and is " << now;
  }
}

/// What the planners can prove of other plans, and the default reserve. These are no figures of the given plan.
const std::set<std::string> bounds{"lower_bound_seconds", "schedule_quality", "schedule_gap", "reserve_fraction",
                                   "usable_memory_bytes"};

/// The bounds, and all that follows from the models of kernels and of collectives.
const std::set<std::string> modelled = [] {
  std::set<std::string> keys{"iteration_seconds", "samples_per_second", "compute_seconds",
                             "bubble_seconds",    "bubble_fraction",    "exposed_communication_seconds",
                             "collective_bytes",  "inter_node_bytes",   "bottleneck",
                             "bottleneck_cause",  "critical_path",      "links",
                             "busy_seconds",      "recompute_seconds"};
  keys.insert(bounds.begin(), bounds.end());
  return keys;
}();

struct ReleaseCommand {
  std::string answer;  ///< Its file in `printed/`.
  std::string arguments;
};

/// Measured times on one replica: no model of a layer's kernels or of a collective takes part.
const std::vector<ReleaseCommand> measured_runs{
    {.answer = "plan.json", .arguments = "run --plan plan.yaml"},
    {.answer = "folded-plan.json", .arguments = "run --plan folded-plan.json"},
    {.answer = "schedule.json",
     .arguments = "run --workload measured.yaml --platform platform.xml --dp 1 --cuts 2,4,5 --microbatch-size 2 "
                  "--schedule schedule.csv"},
    {.answer = "sweep.json", .arguments = "sweep study.yaml --out again"}};

void expect_answers(const std::vector<ReleaseCommand>& commands, const std::set<std::string>& free_to_change) {
  for (const auto& [answer, arguments] : commands) {
    SCOPED_TRACE(arguments);
    expect_kept(Json::parse(printed(answer)), answer_in(testing::Scratch(), arguments), free_to_change);
  }
}

TEST(ReleaseFiles, TracesAndPlatformsReadTheSame) {
  expect_answers({{.answer = "measured.json", .arguments = "workload measured.yaml"},
                  {.answer = "modelled.json", .arguments = "workload modelled.yaml"},
                  {.answer = "platform.json", .arguments = "platform platform.xml"}},
                 {});
}

TEST(ReleaseFiles, PlansSchedulesAndStudiesOpenWhole) {
  expect_answers(measured_runs, modelled);
  expect_answers({{.answer = "replicated-plan.json", .arguments = "run --plan replicated-plan.yaml"},
                  {.answer = "modelled-plan.json", .arguments = "run --plan modelled-plan.yaml"}},
                 modelled);
}

TEST(ReleaseFiles, MeasuredTimesGiveExactlyTheSameFigures) { expect_answers(measured_runs, bounds); }

TEST(ReleaseFiles, ShardsMergeWhole) {
  const testing::Scratch folder;
  expect_kept(Json::parse(printed("sweep.json")), answer_in(folder, "sweep --merge sweep"), {});

  const std::vector<std::string> then = split(printed("sweep.csv"), "\n");
  const std::vector<std::string> now = split(read_text(folder.path("sweep/results.csv")), "\n");
  ASSERT_EQ(now.size(), then.size());
  for (std::size_t line = 0; line < then.size(); ++line) {
    EXPECT_THAT(split(now[line], ","), IsSupersetOf(split(then[line], ","))) << "line " << line + 1;
  }
}

TEST(ReleaseFiles, ShardsDoNotResumeUnderAnotherBuild) {
  EXPECT_THAT([] { answer_in(testing::Scratch(), "sweep study.yaml --out sweep"); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("the program")));
}

std::vector<std::string> release_names(const std::string& kind) {
  return split(Json::parse(printed("names.json")).at(kind).get<std::string>(), " ");
}

std::string help_of(const std::string& command) {
  const testing::Finished finished =
      testing::shell(testing::shell_word(testing::build_path("bubblesim")) + " " + command + " --help");
  EXPECT_EQ(finished.status, 0) << command;
  return finished.out;
}

std::set<std::string> words_of(std::string_view text) {
  const std::vector<std::string> words = split(text, " ,:|=\n");
  return {words.begin(), words.end()};
}

TEST(ReleaseNames, EveryCommandKeepsItsFlagsAndTheirChoices) {
  const Json commands = Json::parse(printed("names.json")).at("flags");
  for (const auto& [command, flags] : commands.items()) {
    const std::string help = help_of(command);
    EXPECT_THAT(help, ::testing::HasSubstr("Usage: bubblesim " + command));
    for (const std::string& flag : split(flags.get<std::string>(), " ")) {
      const std::string name = split(flag, "=").front();
      const std::size_t start = help.find(name == "--help" ? name : "\n  " + name + ' ');
      ASSERT_NE(start, std::string::npos) << command << ' ' << name;
      const std::string line = help.substr(start, help.find('\n', start + 1) - start);
      EXPECT_THAT(words_of(line), IsSupersetOf(words_of(flag))) << command;
    }
  }
}

TEST(ReleaseNames, EveryPresetAndStrategyIsStillThere) {
  const auto listed = [](const std::string& command, const std::string& list, const std::string& key) {
    const Json answer = testing::program_json({command});
    std::vector<std::string> names;
    for (const Json& row : answer.at(list)) names.push_back(row.at(key));
    return names;
  };
  EXPECT_THAT(listed("workload", "presets", "name"), IsSupersetOf(release_names("workloads")));
  EXPECT_THAT(listed("platform", "platforms", "name"), IsSupersetOf(release_names("platforms")));
  EXPECT_THAT(listed("platform", "profiles", "profile"), IsSupersetOf(release_names("profiles")));
  EXPECT_THAT(words_of(help_of("run")), IsSupersetOf(release_names("stacks")));
  EXPECT_THAT(words_of(help_of("run")), IsSupersetOf(release_names("strategies")));
  EXPECT_THAT(words_of(help_of("infer")), IsSupersetOf(release_names("inference_strategies")));
}

}  // namespace
}  // namespace bubblesim
