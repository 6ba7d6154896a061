#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

/// Two layers of 10 ms forwards and 20 ms backwards, on two GPUs between which a message takes 100 ms.
class PricedRuntime : public ::testing::Test {
 protected:
  Json run(const std::string& runtime, const std::string& orders, std::vector<std::string> flags = {}) const {
    const std::string trace = scratch.write("trace.yaml", runtime + R"(
layers:
  - {name: a, forward_time: 10ms, backward_time: 20ms, weight_grad_time: 5ms, output_bytes: 1MB}
  - {name: b, forward_time: 10ms, backward_time: 20ms, weight_grad_time: 5ms}
)");
    flags.insert(flags.begin(), {"run", "--workload", trace, "--platform", platform, "--schedule",
                                 scratch.write("order.csv", orders)});
    return testing::program_json(flags).at("results")[0];
  }
  double seconds(const std::string& runtime, const std::string& orders, std::vector<std::string> flags = {}) const {
    return run(runtime, orders, std::move(flags)).at("iteration_seconds");
  }

  testing::Scratch scratch;
  std::string platform = scratch.write("two.xml", R"(<platform version="4.1"><zone id="z" routing="Full">
    <host id="g0" speed="1Tf"><prop id="memory" value="1GB"/></host>
    <host id="g1" speed="1Tf"><prop id="memory" value="1GB"/></host>
    <link id="l" bandwidth="10MBps" latency="0s" sharing_policy="SPLITDUPLEX"/>
    <route src="g0" dst="g1"><link_ctn id="l" direction="UP"/></route></zone></platform>)");
  std::string one = "0F0,0B0\n1F0,1B0\n";
  std::string two = "0F0,0F1,0B0,0B1\n1F0,1B0,1F1,1B1\n";
};

TEST_F(PricedRuntime, AddsItsTimeToEachActionAndAtEachEndOfAMessage) {
  EXPECT_NEAR(seconds("", one), 0.260, 1e-9);
  EXPECT_NEAR(seconds("runtime: {action_time: 1ms}", one), 0.260 + 4 * 0.001, 1e-9);
  EXPECT_NEAR(seconds("runtime: {message_time: 2ms}", one), 0.260 + 4 * 0.002, 1e-9);
  EXPECT_NEAR(seconds("runtime: {copy_rate: 1 GB/s}", one), 0.260 + 4 * 0.001, 1e-9);
  // The second stage's weight gradient hides behind its message, and the first stage's is a fifth action.
  EXPECT_NEAR(seconds("runtime: {action_time: 1ms}", "0F0,0I0,0W0\n1F0,1I0,1W0\n"), 0.255 + 5 * 0.001, 1e-9);
}

TEST_F(PricedRuntime, MakesBothDirectionsOfAPairTakeTurns) {
  // The first gradient is ready at 140 ms, while the second activation flows until 210 ms.
  EXPECT_NEAR(seconds("runtime: {streams: per-direction}", two), 0.360, 1e-9);
  EXPECT_NEAR(seconds("runtime: {streams: per-pair}", two), 0.010 + 4 * 0.100 + 0.020, 1e-9);
  const std::vector<std::string> together{"--transfers", "rendezvous"};
  EXPECT_EQ(seconds("runtime: {streams: per-pair}", two, together), seconds("", two, together));
}

TEST_F(PricedRuntime, IsPaidBesideMeasuredTimesOnlyIfAskedFor) {
  const auto stack = [&](const char* constants) {
    return scratch.write("stack.yaml", fmt::format("gpus: {{other: {{launch_time: 1ms{}}}}}", constants));
  };
  EXPECT_NEAR(seconds("", one, {"--stack", stack("")}), 0.260, 1e-9);
  EXPECT_NEAR(seconds("", one, {"--stack", stack(", action_launches: 2, message_launches: 3")}), 0.260 + 4 * 0.005,
              1e-9);
  EXPECT_GT(seconds("", two, {"--stack", "pytorch"}), 0.430);
  EXPECT_NEAR(seconds("runtime: {action_time: 0}", two, {"--stack", "pytorch"}), 0.360, 1e-9);
}

TEST_F(PricedRuntime, HoldsAReceiveBufferWhileItsMessageWaits) {
  const std::string six =
      "0F0,0F1,0F2,0F3,0F4,0F5,0B0,0B1,0B2,0B3,0B4,0B5\n1F0,1B0,1F1,1B1,1F2,1B2,1F3,1B3,1F4,1B4,1F5,1B5\n";
  const auto held = [&](const char* runtime) {
    return run(runtime, six).at("devices")[1].at("memory_at_peak").at("messages").get<double>();
  };
  // All six are sent before the first has arrived.
  EXPECT_EQ(held("runtime: {streams: per-direction}"), 6e6);
  EXPECT_LT(held(""), 4e6);
}

TEST_F(PricedRuntime, IsSavedWithThePlanAsTheOrderInWhichActionsEnded) {
  run("runtime: {streams: per-pair}", two, {"--save-plan", scratch.path("plan.json")});
  const Json plan = Json::parse(read_text(scratch.path("plan.json")));
  EXPECT_EQ(plan.at("streams"), "per-pair");
  EXPECT_EQ(plan.at("finish_order"), "0 0 1 1 1 1 0 0");
  EXPECT_NEAR(
      testing::program_json({"run", "--plan", scratch.path("plan.json")}).at("results")[0].at("iteration_seconds"),
      0.430, 1e-9);
}

TEST_F(PricedRuntime, MakesAutoKeepANamedPlanUnlessItsOwnLeadsClearly) {
  const auto planned = [&](const std::string& runtime, const std::string& strategy) {
    const std::string trace =
        scratch.write("uneven.yaml", runtime + read_text(testing::source_path("workloads/tiny-unet.yaml")));
    return testing::program_json({"compare", "--workload", trace, "--platform", "rtx3090-2", "--strategies", strategy})
        .at("results")[0];
  };
  const auto seconds_of = [](const Json& result) { return result.at("iteration_seconds").get<double>(); };
  const std::string stated = "runtime: {action_time: 0}\n";
  const double own = seconds_of(planned("", "auto"));
  const Json kept = planned(stated, "auto");
  EXPECT_GT(seconds_of(kept), own);
  EXPECT_LT(seconds_of(kept), 1.15 * own);
  EXPECT_THAT(kept.at("planning_notes").dump(), ::testing::HasSubstr("--min-lead 0 takes it"));
  for (const char* named : {"1f1b", "zbv", "pulse"}) EXPECT_LE(seconds_of(kept), seconds_of(planned(stated, named)));
  EXPECT_EQ(seconds_of(planned(stated, "auto:min-lead=0")), own);
  EXPECT_EQ(seconds_of(planned("", "auto:min-lead=15%")), seconds_of(kept));
  EXPECT_THAT(testing::program({"run", "--min-lead", "0.15"}).err, ::testing::HasSubstr("like '15%'"));
}

TEST_F(PricedRuntime, StepsAtItsRateAndSurvivesSavingTheTrace) {
  const std::string trace = scratch.write("stepped.yaml", R"(
runtime: {action_time: 1ms, message_time: 2ms, copy_rate: 3 GB/s, step_rate: 28 GB/s, streams: per-pair}
layers: [{name: a, forward_time: 10ms, backward_time: 20ms, parameters: 5M}])");
  ASSERT_EQ(testing::program({"workload", trace, "--save-trace", scratch.path("again.yaml")}).status, 0);
  EXPECT_THAT(read_text(scratch.path("again.yaml")), ::testing::HasSubstr("streams: per-pair"));
  for (const std::string& file : {trace, scratch.path("again.yaml")}) {
    const Json result = testing::program_json(
        {"run", "--workload", file, "--platform", platform, "--pp", "1", "--dp", "1", "--microbatches", "1"});
    EXPECT_NEAR(result.at("results")[0].at("iteration_seconds"), 0.030 + 2 * 0.001 + 5e6 * (2 + 2 * 12 + 2) / 28e9,
                1e-9);
  }
}

}  // namespace
}  // namespace bubblesim
