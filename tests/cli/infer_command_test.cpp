#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

class InferCommand : public ::testing::Test {
 protected:
  /// Four layers of 10 ms, and four GPUs on a free network.
  std::vector<std::string> with(const std::vector<std::string>& more) const {
    std::vector<std::string> arguments{"infer", "--workload", model, "--platform", platform};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }
  Json results(const std::vector<std::string>& more) const { return testing::program_json(with(more)).at("results"); }
  std::string refusal(const std::vector<std::string>& more) const {
    const testing::Finished finished = testing::program(with(more));
    return finished.status == 2 ? finished.err : "status " + std::to_string(finished.status);
  }

  testing::Scratch scratch;
  std::string model = scratch.write("model.yaml", R"(format: 1
name: even
layers:
  - {name: a, forward_time: 10ms, output_bytes: 1MB, parameters: 1e9}
  - {name: b, forward_time: 10ms, output_bytes: 1MB, parameters: 1e9}
  - {name: c, forward_time: 10ms, output_bytes: 1MB, parameters: 1e9}
  - {name: d, forward_time: 10ms, output_bytes: 1kB, parameters: 1e9}
)");
  std::string platform = scratch.write("free.xml", R"(<platform version="4.1">
  <cluster id="n" prefix="g" suffix="" radical="0-3" speed="100Tf" bw="1e18Bps" lat="0s">
    <prop id="memory" value="10GB"/>
  </cluster>
</platform>)");
};

TEST_F(InferCommand, AdvisesOnGuidanceByTheModelAndNotByItsName) {
  const auto notes_for = [&](const std::string& workload) {
    model = workload;
    return results({"--strategy", "single", "--steps", "1"}).at(0).at("notes").dump();
  };
  const auto preset = [](const std::string& name) {
    return read_text(testing::source_path("workloads/" + name + ".json"));
  };
  const std::string trace = scratch.path("saved.yaml");
  testing::program_json({"workload", "flux", "--save-trace", trace});

  EXPECT_EQ(notes_for(scratch.write("reflux.json", preset("sdxl"))), "[]");
  EXPECT_THAT(notes_for(scratch.write("mine.json", preset("flux"))), HasSubstr("add --guidance off"));
  EXPECT_THAT(notes_for(trace), HasSubstr("add --guidance off"));
}

TEST_F(InferCommand, AnswersForEveryStrategyOnAPlainTrace) {
  const Json all = results({"--gpus", "2"});
  ASSERT_EQ(all.size(), 7);
  for (const Json& result : all) EXPECT_EQ(result["status"], "ok") << result["strategy"];
  EXPECT_EQ(all[0]["latency_seconds"], 4);
  EXPECT_EQ(all[0]["bytes"], 0);
  EXPECT_EQ(all[1]["speedup"], 2);
  EXPECT_EQ(all[1]["idle_fraction"], 0);
  const Json& hybrid = all[2];
  EXPECT_DOUBLE_EQ(hybrid["speedup"], 100 / 47.5);
  EXPECT_EQ(hybrid["bytes"], 45 * 3000 + 5 * 1'002'000);
  EXPECT_EQ(hybrid["approximate_steps"], 5);
  EXPECT_EQ(hybrid["tau1"], 15);
  EXPECT_EQ(hybrid["tau2"], 20);
}

TEST_F(InferCommand, AnImagePerPairDoublesTheRateAndNotTheBytes) {
  const Json both = results({"--strategies", "hybrid-cfg:gpus=2,hybrid-cfg:images=2"});
  EXPECT_DOUBLE_EQ(both[1]["images_per_second"], 2 / 1.9);
  EXPECT_EQ(both[1]["bytes"], both[0]["bytes"]);
  EXPECT_EQ(both[1]["devices"].size(), 4);
}

TEST_F(InferCommand, TakesTau1FromACurveOrSaysThatItIsTheCap) {
  const std::string curve = scratch.write("m.txt", "\uFEFF0.9\r\n0.5\r\n0.3\r\n0.3\r\n0.3\r\n\r\n");
  const Json result =
      results({"--strategy", "hybrid-cfg", "--discrepancy", curve, "--window", "2", "--split-steps", "3"})[0];
  EXPECT_EQ(result["tau1"], 4);
  EXPECT_EQ(result["tau2"], 7);
  EXPECT_EQ(result["tau1_from"], "curve");
  EXPECT_EQ(result["approximate_steps"], 2);
  EXPECT_THAT(result["notes"][0].get<std::string>(), HasSubstr("step 5 is a full pass"));
  EXPECT_THAT(testing::program(with({"--discrepancy", curve, "--window", "2", "--split-steps", "3"})).out,
              HasSubstr("steps 6 to 7 are split"));
  EXPECT_THAT(testing::program(with({})).out, HasSubstr("no discrepancy curve was given, so tau1 is the cap"));
}

TEST_F(InferCommand, ShowsAnInnerOuterSplitAndTakesItsCutsBack) {
  const std::vector<std::string> job{"infer",     "--workload", "sd15",       "--platform",
                                     "rtx3090-2", "--split",    "inner-outer"};
  const Json rows = testing::program_json(job).at("results");
  EXPECT_EQ(rows[1]["settings"]["split"], nullptr);
  const Json& hybrid = rows[2];
  EXPECT_EQ(hybrid["settings"]["split"], "inner-outer");
  std::vector<int> gpus;
  for (const Json& stage : hybrid["stages"]) gpus.push_back(stage["device"]);
  EXPECT_THAT(gpus, ::testing::ElementsAre(1, 0, 1));

  std::vector<std::string> with_cuts = job;
  with_cuts.insert(with_cuts.end(), {"--cuts", hybrid["settings"]["cuts"].dump()});
  EXPECT_EQ(testing::program_json(with_cuts).at("results")[2], hybrid);
}

TEST_F(InferCommand, WhatDoesNotFitOrSuitIsAnAnswer) {
  const Json rows = results({"--strategies", "single,pipefusion,cfg", "--reserve", "5GB", "--guidance", "off"});
  EXPECT_EQ(rows[0]["status"], "out_of_memory");
  EXPECT_EQ(rows[0]["latency_seconds"], 2);
  EXPECT_EQ(rows[1]["status"], "ok");
  EXPECT_EQ(rows[2]["status"], "infeasible");
  EXPECT_TRUE(rows[2]["latency_seconds"].is_null());
}

TEST_F(InferCommand, RefusesBadInput) {
  EXPECT_THAT(refusal({"--discrepancy", scratch.write("gap.txt", "0.5\n0.4\n\n0.2\n")}), HasSubstr("gap.txt:3: "));
  EXPECT_THAT(refusal({"--discrepancy", scratch.write("word.txt", "0.5\nn/a\n")}), HasSubstr("word.txt:2: "));
  EXPECT_THAT(refusal({"--gpus", "5"}), HasSubstr("has 4 GPUs"));
  EXPECT_THAT(refusal({"--gpus", "3", "--images", "2"}), HasSubstr("--images"));
  EXPECT_THAT(refusal({"--steps", "0"}), HasSubstr("--steps"));
  EXPECT_THAT(refusal({"--cuts", "4"}), HasSubstr("no layer 4"));
  EXPECT_THAT(refusal({"--guidance", "off", "--cfg-split", "on"}), HasSubstr("contradicts"));
  EXPECT_THAT(refusal({"--strategy", "hybrid"}), HasSubstr("hybrid-cfg"));
}

TEST_F(InferCommand, GivesAnOptionToTheStrategiesThatTakeItAndRefusesItForOneThatIsNamed) {
  const Json rows = results({"--ring", "2", "--shard-weights", "--steps", "2"});
  const auto setting = [&](const char* key) {
    Json values;
    for (int row = 0; row < 7; ++row) values.push_back(rows[row]["settings"][key]);
    return values.dump();
  };
  EXPECT_EQ(setting("ring"), "[null,null,null,null,null,2,2]");
  EXPECT_EQ(setting("ulysses"), "[null,null,null,null,null,1,2]");
  EXPECT_EQ(setting("shard_weights"), "[null,true,null,null,true,null,true]");

  EXPECT_THAT(refusal({"--strategy", "distrifusion", "--ring", "2"}),
              HasSubstr("--ring: is not modelled for distrifusion"));
  EXPECT_THAT(refusal({"--strategies", "ulysses,cfg", "--ulysses", "4"}),
              HasSubstr("--ulysses: is not modelled for cfg"));
  EXPECT_THAT(refusal({"--strategy", "pipefusion:shard-weights"}), HasSubstr("shard-weights: is not modelled"));
  EXPECT_EQ(results({"--strategy", "single", "--ring", "1"})[0]["status"], "ok");
}

TEST_F(InferCommand, AddsTheBestCombinationsAsRowsThatTheirLabelsGiveAgain) {
  // Neither Ulysses nor a ring pays across the slow NIC.
  const std::vector<std::string> job{"infer",           "--workload", "sd3",        "--gpu",  "a100",    "--nodes", "2",
                                     "--gpus-per-node", "4",          "--nic-rate", "10Gbps", "--steps", "8"};
  const Json rows = testing::program_json(job).at("results");
  ASSERT_GT(rows.size(), 7);
  const Json& added = rows.back();
  EXPECT_THAT(added["label"].get<std::string>(), HasSubstr("cfg-split=on"));
  EXPECT_EQ(added["approximate_steps"], 0);
  EXPECT_LT(added["latency_seconds"], rows[6]["latency_seconds"]);
  std::vector<std::string> again = job;
  again.insert(again.end(), {"--strategy", added["label"]});
  EXPECT_EQ(testing::program_json(again).at("results"), Json::array({added}));
}

TEST_F(InferCommand, SaysWhichRowIsBestOrThatNothingFits) {
  const auto printed = [&](const char* reserve) {
    return testing::program(with({"--guidance", "off", "--steps", "6", "--collectives", "ring", "--reserve", reserve}))
        .out;
  };
  EXPECT_THAT(printed("0GB"),
              HasSubstr("The best that fits is ulysses, at 60.0 ms (likely 57.0–73.2 ms), and it is exact."));
  // A quarter of the weights and two whole layers take 6 GB, and half of the weights 4 GB.
  EXPECT_THAT(printed("3GB"), HasSubstr("The best that fits is ulysses:shard-weights=on, at 60.0 ms"));
  EXPECT_THAT(printed("5GB"), HasSubstr("The best exact one is pipefusion:ulysses=2:patches=1, at 120 ms."));
  EXPECT_THAT(printed("9GB"), HasSubstr("Nothing fits"));
  EXPECT_THAT(testing::program(with({"--strategies", "single,cfg"})).out,
              ::testing::StartsWith("The best that fits is cfg,"));
}

TEST_F(InferCommand, WritesATrace) {
  results({"--strategy", "hybrid-cfg", "--trace", scratch.path("t.json")});
  const Json trace = Json::parse(read_text(scratch.path("t.json")));
  const auto named = [&](const char* name) {
    return std::ranges::count_if(trace.at("traceEvents"),
                                 [&](const Json& event) { return event.value("name", "") == name; });
  };
  // Both branches of step 15, then one pass of step 16 in parts.
  EXPECT_EQ(named("0F15"), 2);
  EXPECT_EQ(named("0F16"), 1);
  EXPECT_EQ(named("3F16"), 1);
}

}  // namespace
}  // namespace bubblesim
