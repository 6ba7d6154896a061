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

using ::testing::HasSubstr;
using testing::program;
using testing::program_json;
using testing::Scratch;

/// The words of `line`, then `more`.
std::vector<std::string> words(const std::string& line, const std::vector<std::string>& more = {}) {
  std::vector<std::string> all = split(line, " ");
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

const std::string main_job =
    "compare --workload sdxl --platform a100-2x8-ethernet --pp 4 --global-batch 128 --microbatch-size 2";
const std::string small_job = "run --workload sd15 --platform v100-2x8";

Json first_result(const std::vector<std::string>& arguments) { return program_json(arguments).at("results").at(0); }

TEST(Compare, RunsFiveStrategiesOnTheSameWork) {
  const Json results = program_json(words(main_job)).at("results");
  std::vector<std::string> labels;
  for (const Json& result : results) {
    labels.push_back(result.at("label"));
    const double seconds = result.at("iteration_seconds");
    EXPECT_EQ(result.at("status"), result.at("peak_memory_bytes") <= 72 * 0x1p30 ? "ok" : "out_of_memory");
    EXPECT_EQ(result.at("devices").size(), 16U);
    EXPECT_DOUBLE_EQ(result.at("samples_per_second").get<double>() * seconds, 128);
    EXPECT_NEAR(result.at("compute_seconds").get<double>() + result.at("bubble_seconds").get<double>() +
                    result.at("exposed_communication_seconds").get<double>(),
                seconds, 1e-9);
  }
  EXPECT_THAT(labels, ::testing::ElementsAre("gpipe", "1f1b", "1f1b:skips=direct", "pulse", "ddp"));
  const auto skip_bytes = [&](int row) {
    return results[row].at("pipeline_bytes_per_sample").at("skip").get<double>();
  };
  EXPECT_GT(skip_bytes(1), skip_bytes(2));
  EXPECT_EQ(skip_bytes(3), 0);
  EXPECT_EQ(results[4].at("collective_bytes"), 2 * 15 * 2 * 2'567'463'684LL);  // A ring over SDXL's 16-bit gradients.
}

TEST(Compare, GivesTheSameBytesEveryTimeAndEachRowAsItWouldAlone) {
  EXPECT_EQ(program(words(main_job)).out, program(words(main_job)).out);
  EXPECT_EQ(program_json(words(main_job)).at("results").at(3), first_result(words(main_job + " --strategy pulse")));
}

TEST(Compare, OfTwoPlansThatFitSaysWhichLeads) {
  const auto printed = [](const std::string& strategies) {
    return program(words(main_job + " --strategies " + strategies)).out;
  };
  const Json pair = program_json(words(main_job + " --strategies 1f1b,pulse")).at("results");
  const auto ratio = [&](const char* field) {
    return pair[1].at(Json::json_pointer(field)).get<double>() / pair[0].at(Json::json_pointer(field)).get<double>();
  };
  EXPECT_THAT(
      printed("1f1b,pulse"),
      HasSubstr(fmt::format("pulse is {:.2f}× as fast as 1f1b, and sends {:.1f}% fewer bytes between stages.",
                            ratio("/samples_per_second"), 100 * (1 - ratio("/pipeline_bytes_per_sample/total")))));
  EXPECT_THAT(printed("ddp,pulse"), HasSubstr("as fast as ddp.\n"));
  EXPECT_THAT(printed("1f1b,1f1b:waves=1"), HasSubstr("1f1b ties with 1f1b:waves=1.\n"));
  EXPECT_THAT(printed("1f1b:reserve=90%,pulse"), ::testing::Not(HasSubstr("as fast as")));
}

TEST(Run, ResolvesTheBatchFromAnyTwoOfItsThreeOptions) {
  const auto batch = [](const std::string& flags) {
    const Json settings = first_result(words(small_job + " --pp 2" + flags)).at("settings");
    return std::vector<int>{settings.at("dp"), settings.at("microbatches"), settings.at("microbatch_size")};
  };
  EXPECT_THAT(batch(""), ::testing::ElementsAre(8, 8, 1));
  EXPECT_THAT(batch(" --global-batch 48"), ::testing::ElementsAre(8, 6, 1));
  EXPECT_THAT(batch(" --global-batch 48 --microbatches 2"), ::testing::ElementsAre(8, 2, 3));
  EXPECT_THAT(batch(" --global-batch 48 --microbatch-size 4 --dp 2"), ::testing::ElementsAre(2, 6, 4));
}

TEST(Run, AnswersWhatDoesNotFitOrCannotBeDone) {
  const Json large = first_result(words(small_job + " --microbatch-size 256"));
  EXPECT_EQ(large.at("status"), "out_of_memory");
  EXPECT_GT(large.at("iteration_seconds"), 0);
  EXPECT_EQ(first_result(words(small_job + " --tp 2")).at("status"), "infeasible");
}

TEST(Run, RefusesBadInputOnOneLine) {
  const Scratch scratch;
  const std::string stuck = scratch.write("stuck.csv", "0F0,0B0,0F1,0B1\n1F0,1F1,1B0,1B1\n");
  const std::string stack =
      scratch.write("stack.yaml", read_text(testing::source_path("platforms/stacks/pytorch.yaml")));
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {words("run --workload absent.yaml --platform v100-2x8"), "absent.yaml"},
      {words("run --workload sd15 --platform v100-2x9"), "v100-2x8"},
      {words("run --workload sd15"), "--platform is missing"},
      {words("compar"), "did you mean 'compare'"},
      {words(small_job + " --strategy puls"), "did you mean 'pulse'"},
      {words(small_job + " --strategies 1f1b:skip=direct"), "did you mean 'skips'"},
      {words(small_job + " --strategies 1f1b:cuts=3,7"), "cuts=3+7"},
      {words(small_job + " --microbatch-sise 2"), "did you mean '--microbatch-size'"},
      {words(small_job + " --pp 8 --dp 4"), "needs 32 GPUs"},
      {words(small_job + " --pp 2 --pp 4"), "given twice"},
      {words(small_job + " --pp 4 --global-batch 6"), "not a multiple"},
      {words(small_job + " --global-batch 64 --microbatches 4 --microbatch-size 2"), "contradicts"},
      {words(small_job + " --pp 2 --cuts 900"), "no layer 900"},
      {words(small_job + " --pp 4 --cuts 9"), "give 3 cuts"},
      {words(small_job + " --cuts 9 --partition blockwise"), "contradicts --partition blockwise"},
      {words(small_job + " --cuts 9 --partition mirrored"), "contradicts --partition mirrored"},
      {words(small_job + " --strategy ddp --sharding weights"), "contradicts ddp"},
      {words(small_job + " --reserve 100GB"), "leaves no memory"},
      {words(small_job + " --trace same --save-plan ./same"), "would replace"},
      {words(small_job + " --stack", {stack, "--report", stack}), "would replace the file of --stack"},
      {words(small_job + " --pp 16 --microbatches 1000000"), "limit"},
      {words(small_job + " --link ib*=1GBps"), "matches nothing"},
      {words(small_job + " --link nic*=10gbps"), "bits or bytes"},
      {words(small_job + " --transfers blocking --export-schedule out.csv"), "cannot export"},
      {words(small_job + " --schedule", {stuck}), "deadlock, in the cycle: 0B0 on device 0 needs 1B0"}};
  for (const auto& [arguments, expected] : cases) {
    const testing::Finished finished = program(arguments);
    EXPECT_EQ(finished.status, 2) << join(arguments, " ");
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr(expected));
    EXPECT_EQ(std::count(finished.err.begin(), finished.err.end(), '\n'), 1) << finished.err;
  }
}

TEST(Run, RepeatsASavedPlanAndAnExportedSchedule) {
  const Scratch scratch;
  const std::string job = small_job + " --latent 32 --pp 4 --dp 2 --recompute full";
  for (const char* name : {"plan.yaml", "plan.json"}) {
    const Json first = first_result(words(job + " --strategy pulse --save-plan",
                                          {scratch.path(name), "--export-schedule", scratch.path("order.csv")}));
    const Json again = first_result({"run", "--plan", scratch.path(name)});
    for (const char* field : {"iteration_seconds", "devices", "links", "stages"})
      EXPECT_EQ(again.at(field), first.at(field)) << field;

    std::vector<std::string> cuts;
    for (const Json& stage : first.at("stages")) cuts.push_back(stage.at("first_layer").dump());
    cuts.erase(cuts.begin());
    const Json ordered =
        first_result(words(job + " --cuts " + join(cuts, ",") + " --schedule", {scratch.path("order.csv")}));
    EXPECT_EQ(ordered.at("iteration_seconds"), first.at("iteration_seconds"));
    EXPECT_GT(first_result({"run", "--plan", scratch.path(name), "--link", "nvlink*=1GBps"}).at("iteration_seconds"),
              first.at("iteration_seconds"));
  }
  EXPECT_THAT(program({"run", "--plan", scratch.path("plan.yaml"), "--workload", "sd21"}).err,
              HasSubstr("another workload"));
  EXPECT_THAT(program({"run", "--plan", scratch.path("plan.yaml"), "--pp", "2"}).err, HasSubstr("contradicts"));
}

TEST(Run, KeepsASavedPlansInputsFromAnyFolder) {
  const Scratch scratch;
  scratch.write("cluster.xml", read_text(testing::source_path("platforms/v100-2x8.xml")));
  scratch.write("stack.yaml", "format: 1\ngpus:\n  other: {launch_time: 50 us}\n");
  const testing::Finished saved = testing::shell(
      "cd " + testing::shell_word(scratch.path()) + " && " + testing::shell_word(testing::build_path("bubblesim")) +
      " run --workload sd15 --latent 96 --platform cluster.xml --link 'nic*=1GBps' --reserve 95% --transfers blocking "
      "--stack stack.yaml --save-plan plans/p.yaml --json");
  ASSERT_EQ(saved.status, 0) << saved.err;
  const Json first = Json::parse(saved.out).at("results").at(0);
  const std::string plan = scratch.path("plans/p.yaml");
  const Json both = program_json({"compare", "--plan", plan, "--workload", "sd15", "--strategy", "1f1b"}).at("results");
  for (const Json& again : both) {
    EXPECT_EQ(again.at("iteration_seconds"), first.at("iteration_seconds"));
    EXPECT_EQ(again.at("status"), "out_of_memory");
  }
  EXPECT_GT(first_result({"run", "--plan", plan, "--link", "nvlink*=10GBps"}).at("iteration_seconds"),
            first.at("iteration_seconds"));
  EXPECT_THAT(program({"run", "--plan", plan, "--platform", "a100-8x8"}).err,
              HasSubstr("--link nic*=1GBps, which is left out"));
}

TEST(Run, WritesATraceThatAgreesWithItsResult) {
  const Scratch scratch;
  const Json result = first_result(words(small_job + " --pp 4 --dp 2 --trace", {scratch.path("trace.json")}));
  const Json trace = Json::parse(read_text(scratch.path("trace.json")));
  std::set<int> gpus;
  std::map<std::pair<int, int>, double> track_ends;
  std::map<std::string, double> bytes;
  double end = 0;
  double peak = 0;
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("ph") == "C") {
      double held = 0;
      for (const Json& part : event.at("args")) held += part.get<double>();
      peak = std::max(peak, held);
    }
    if (event.at("ph") != "X") continue;
    gpus.insert(event.at("pid").get<int>());
    double& track_end = track_ends[{event.at("pid").get<int>(), event.at("tid").get<int>()}];
    EXPECT_GE(event.at("ts").get<double>(), track_end - 1e-6);
    track_end = event.at("ts").get<double>() + event.at("dur").get<double>();
    end = std::max(end, track_end);
    bytes[event.at("cat")] += event.at("args").value("bytes", 0.0);
  }
  EXPECT_EQ(gpus.size(), 8U);
  EXPECT_NEAR(end / 1e6, result.at("iteration_seconds"), 1e-9);
  EXPECT_EQ(peak, result.at("peak_memory_bytes"));
  EXPECT_EQ(bytes["transfer"], 32 * result.at("pipeline_bytes_per_sample").at("total").get<double>());
  EXPECT_EQ(bytes["collective"], result.at("collective_bytes"));
}

TEST(Run, WarnsOfARateWhoseUnitWasForgotten) {
  EXPECT_THAT(program(words(small_job + " --link nic*=25")).err, HasSubstr("25 has no unit, so it means 25 B/s"));
  EXPECT_EQ(program(words(small_job + " --link nic*=1.5e9")).err, "");
}

TEST(Run, HoldsTheLossOfEveryMicrobatchInFlight) {
  const auto last_peak = [](int microbatches) {
    const Json result = first_result(
        words("run --workload gpt2-large --context 1024 --platform a100-8x8 --strategy gpipe --pp 2 --dp 1 --cuts 73",
              {"--microbatches", std::to_string(microbatches)}));
    return result.at("devices").at(1).at("memory_at_peak").at("activations").get<double>();
  };
  EXPECT_NEAR((last_peak(5) - last_peak(4)) / (4.0 * 1024 * 50257), 1, 0.05);
}

}  // namespace
}  // namespace bubblesim
