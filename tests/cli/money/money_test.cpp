#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

/// A sample takes 30 ms and 3 TFLOP, and a GPU has 200 TFLOP/s. Nothing is trained, so nothing is reduced.
class Money : public ::testing::Test {
 protected:
  std::vector<std::string> asked(const std::string& line) const {
    std::vector<std::string> words = split(line, " ");
    words.insert(words.end(), {"--workload", trace});
    return words;
  }
  Json answer(const std::string& line) const { return program_json(asked(line)).at("results"); }
  std::string refusal(const std::string& line) const {
    const Finished finished = program(asked(line));
    EXPECT_EQ(finished.status, 2) << line;
    return finished.err;
  }
  Json on_hosts(const std::string& first_prop, const std::string& second_prop, const std::string& flags = "") const {
    std::vector<std::string> words = asked("run --strategy ddp --global-batch 8 --samples 1M" + flags);
    words.insert(words.end(), {"--platform", scratch.write("two.xml", fmt::format(R"(<platform version="4.1">
      <zone id="z" routing="Full"><prop id="memory" value="8GB"/>
      <host id="a" speed="200Tf">{}</host><host id="b" speed="200Tf">{}</host><link id="l" bandwidth="1GBps"/>
      <route src="a" dst="b"><link_ctn id="l"/></route></zone></platform>)",
                                                                                  first_prop, second_prop))});
    return program_json(words).at("results")[0];
  }
  static std::string priced(const char* price) { return fmt::format(R"(<prop id="price" value="{}"/>)", price); }

  Scratch scratch;
  std::string trace = scratch.write("trace.yaml", "layers: [{name: a, forward_time: 10ms, forward_flops: 1e12}]");
  std::string four_gpus = " --gpu a100 --speed 200Tf --gpus-per-node 4";
};

TEST_F(Money, EqualsAHandCalculation) {
  const Json result = answer("run --strategy ddp --global-batch 8 --samples 288M --price 2.5" + four_gpus)[0];
  ASSERT_NEAR(result.at("iteration_seconds"), 0.060, 1e-12);
  // 36 million iterations of 60 ms are 600 hours, on four GPUs.
  EXPECT_NEAR(result.at("days"), 25, 1e-9);
  EXPECT_NEAR(result.at("cost"), 600 * 4 * 2.5, 1e-6);
  EXPECT_NEAR(result.at("cost_per_million_samples"), 6000.0 / 288, 1e-9);
  EXPECT_NEAR(result.at("mfu"), 3e12 / 0.030 / 200e12, 1e-12);
  EXPECT_TRUE(result.at("cost_per_image").is_null());
  for (const int end : {0, 1}) {
    const double factor = result.at("iteration_seconds_range")[end].get<double>() / 0.060;
    EXPECT_NEAR(result.at("days_range")[end], 25 * factor, 1e-9);
    EXPECT_NEAR(result.at("cost_range")[end], 6000 * factor, 1e-6);
    EXPECT_NEAR(result.at("mfu_range")[1 - end], 0.5 / factor, 1e-12);
  }
}

TEST_F(Money, IsNullWithoutWhatItNeeds) {
  const auto known = [&](const std::string& flags) {
    const Json result = answer("run --strategy ddp" + four_gpus + flags)[0];
    std::vector<std::string> fields{"mfu", "days", "cost", "cost_per_million_samples"};
    std::erase_if(fields, [&](const std::string& field) { return result.at(field).is_null(); });
    return join(fields, " ");
  };
  EXPECT_EQ(known(""), "mfu");
  EXPECT_EQ(known(" --samples 1M"), "mfu days");
  EXPECT_EQ(known(" --price 1"), "mfu cost_per_million_samples");
  scratch.write("trace.yaml", "layers: [{name: a, forward_time: 10ms}]");
  EXPECT_EQ(known(""), "");
}

TEST_F(Money, OfAnImageCountsOnlyTheGpusInUse) {
  const Json results = answer("infer --steps 18 --strategies single,cfg --price 10 --samples 1M" + four_gpus);
  // Two passes a step take 360 ms, which is a ten-thousandth of an hour.
  EXPECT_NEAR(results[0].at("cost_per_image"), 0.001, 1e-12);
  EXPECT_NEAR(results[0].at("cost"), 1000, 1e-6);
  EXPECT_NEAR(results[0].at("mfu"), 0.5, 1e-12);
  EXPECT_NEAR(results[1].at("cost_per_image"), results[1].at("latency_seconds").get<double>() * 2 * 10 / 3600, 1e-12);
  EXPECT_THAT(results[1].at("assumptions").dump(), HasSubstr("charged only for those that it uses"));
}

TEST_F(Money, HasAnMfuThatRecomputationAndTensorParallelismDoNotInflate) {
  const double forward = program_json({"workload", "dit-xl"}).at("forward_flops");
  for (const char* flags : {"", " --recompute full", " --tp 2"}) {
    const Json result = program_json(split(std::string("run --workload dit-xl --gpu a100 --strategy ddp") + flags, " "))
                            .at("results")[0];
    const double by_hand = 3 * forward * result.at("samples_per_second").get<double>() / (8 * 312e12);
    EXPECT_NEAR(result.at("mfu").get<double>() / by_hand, 1, 0.005) << flags;
  }
}

TEST_F(Money, TakesPricesFromThePlatformUnlessTheFlagGivesOne) {
  const double hours = 1e6 * 0.030 / 2 / 3600;
  EXPECT_NEAR(on_hosts(priced("1"), priced("$3.00/h")).at("cost"), 4 * hours, 1e-9);
  EXPECT_NEAR(on_hosts(priced("1"), "", " --price 5").at("cost"), 10 * hours, 1e-9);
  EXPECT_THAT(on_hosts(priced("1"), "").at("assumptions").dump(), HasSubstr("Some GPUs have no price"));
  EXPECT_TRUE(on_hosts(priced("1"), priced("12 credits")).at("cost").is_null());

  ASSERT_EQ(
      program({"platform", "generate", "--gpu", "a100", "--price", "1.25", "--out", scratch.path("p.xml")}).status, 0);
  EXPECT_EQ(program_json({"platform", scratch.path("p.xml")}).at("gpus")[7].at("price"), 1.25);
}

TEST_F(Money, IsKeptInASavedPlanButNotForAnotherGpu) {
  std::vector<std::string> words = asked("run --strategy ddp --samples 1M --price 2" + four_gpus);
  words.insert(words.end(), {"--save-plan", scratch.path("plan.yaml")});
  const Json saved = program_json(words).at("results")[0];
  EXPECT_EQ(program_json({"run", "--plan", scratch.path("plan.yaml")}).at("results")[0].at("cost"), saved.at("cost"));
  const Json moved = program_json({"run", "--plan", scratch.path("plan.yaml"), "--gpu", "h100"}).at("results")[0];
  EXPECT_TRUE(moved.at("cost").is_null());
  EXPECT_EQ(moved.at("days"), saved.at("days"));
}

TEST_F(Money, RefusesWhatIsAmbiguous) {
  const std::string tune = "tune --global-batch 8" + four_gpus;
  EXPECT_THAT(refusal(tune + " --price 2,50"), HasSubstr("comma"));
  EXPECT_THAT(refusal(tune + " --price 0"), HasSubstr("above zero"));
  EXPECT_THAT(refusal(tune + " --samples 0"), HasSubstr("at least one"));
  EXPECT_THAT(refusal(tune + " --samples 1M --deadline 14"), HasSubstr("needs a unit"));
  EXPECT_THAT(refusal(tune + " --deadline 14d"), HasSubstr("add --samples"));
  EXPECT_THAT(refusal(tune + " --objective cost"), HasSubstr("add --price"));
}

TEST_F(Money, IsLeastOnAsFewNodesAsTheDeadlineAllows) {
  scratch.write("trace.yaml", "layers: [{name: a, forward_time: 10ms, parameters: 50M}]");
  const std::string tune =
      "tune --gpu a100 --gpus-per-node 1 --nodes 4 --nic-rate 25Gbps --global-batch 16 --strategies ddp --samples 100M "
      "--price 2";
  const Json cheapest = answer(tune + " --objective cost");
  ASSERT_EQ(cheapest.size(), 3U);
  for (int row = 0; row < 3; ++row) {
    EXPECT_EQ(cheapest[row].at("gpus_in_use"), 1 << row);
    EXPECT_EQ(cheapest[row].at("cost"), answer(tune + fmt::format(" --dp {}", 1 << row))[0].at("cost"));
  }
  const auto gpus_within = [&](double days) {
    return answer(tune + fmt::format(" --deadline {}days", days))[0].at("gpus_in_use");
  };
  const double on_two = cheapest[1].at("days");
  EXPECT_EQ(answer(tune)[0].at("gpus_in_use"), 4);
  EXPECT_EQ(gpus_within(1.01 * on_two), 2);
  EXPECT_EQ(gpus_within(0.99 * on_two), 4);
  EXPECT_EQ(answer(tune + " --deadline 1h")[0].at("meets_deadline"), false);
  EXPECT_THAT(program(asked(tune + " --deadline 1h")).out, HasSubstr("Nothing meets the deadline"));
}

TEST_F(Money, IsLeastOnThreeNodesIfTwoAreLate) {
  scratch.write("trace.yaml", "layers: [{name: a, forward_time: 10ms, parameters: 50M}]");
  const std::string tune =
      "tune --gpu a100 --gpus-per-node 1 --nodes 4 --nic-rate 25Gbps --global-batch 48 --strategies ddp --samples 100M "
      "--price 2";
  const double on_three = answer(tune + " --dp 3")[0].at("days");
  EXPECT_EQ(answer(tune + fmt::format(" --deadline {}days", 1.01 * on_three))[0].at("gpus_in_use"), 3);
}

TEST_F(Money, OfAWholeClusterCountsItsIdleGpus) {
  const std::string run = "run --strategy ddp --dp 2 --samples 1M --price 2" + four_gpus;
  const double in_use = answer(run)[0].at("cost");
  EXPECT_NEAR(answer(run + " --charge all")[0].at("cost"), 2 * in_use, 1e-9);
  EXPECT_NEAR(answer(run + " --charge all --leave-out n0g3")[0].at("cost"), 2 * in_use, 1e-9);
}

TEST_F(Money, OfAFasterNetworkBreaksEvenAtItsPrice) {
  scratch.write("trace.yaml", "layers: [{name: a, forward_time: 10ms, parameters: 50M}]");
  const std::string tune =
      "tune --gpu a100 --gpus-per-node 1 --nodes 2 --global-batch 16 --strategies ddp --samples 1M";
  const Json slow = answer(tune + " --nic-rate 10Gbps --price 2 --faster-nic 4x")[0];
  const Json& network = slow.at("faster_network");
  EXPECT_EQ(network.at("bytes_per_second"), 5e9);
  EXPECT_GT(network.at("speedup"), 1.1);
  const Json fast = answer(tune + " --nic-rate 40Gbps --price " + network.at("break_even_price").dump())[0];
  EXPECT_NEAR(fast.at("cost"), slow.at("cost"), 1e-9);
  EXPECT_EQ(answer(tune + " --link nic*=10Gbps --price 2 --faster-nic 40Gbps")[0].at("faster_network"), network);
  const std::string late =
      fmt::format(" --nic-rate 10Gbps --faster-nic 4x --deadline {}days", 1.01 * fast.at("days").get<double>());
  EXPECT_THAT(unwrapped(program(asked(tune + late)).out), HasSubstr("and it then meets the deadline"));
}

}  // namespace
}  // namespace bubblesim::testing
