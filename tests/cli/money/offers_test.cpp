#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "tests/cli/report/browser.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

/// Each GPU does 100 samples in 3 s, and nothing is sent.
class Offers : public ::testing::Test {
 protected:
  Offers() { scratch.write("study/model.yaml", "layers: [{name: a, forward_time: 10ms}]"); }

  Finished sweep(const std::string& text, const std::string& flags = "") const {
    scratch.write("study/offers.yaml", text);
    return shell("cd " + shell_word(scratch.path()) + " && " + shell_word(build_path("bubblesim")) +
                 " sweep study/offers.yaml --out out --restart " + flags);
  }
  std::string refusal(const std::string& from, const std::string& to) const {
    const Finished finished = sweep(boost::replace_first_copy(study, from, to));
    EXPECT_EQ(finished.status, 2) << to;
    return finished.err;
  }

  Scratch scratch;
  std::string study = R"(workload: model.yaml
global-batch: 16
samples: 288M
strategies: ddp
offers:
  - {name: dear, gpu: a100, gpus-per-node: 4, price: $3}
  - {name: fast, gpu: a100, gpus-per-node: 8, price: 2}
  - {name: cheap, gpu: a100, gpus-per-node: 4, price: 1}
)";
};

TEST_F(Offers, AreRankedByCostWithThoseWorthConsidering) {
  const std::string printed = unwrapped(sweep(study).out);
  EXPECT_THAT(printed, ::testing::StartsWith("The cheapest offer is cheap.\nThe run takes 25.0 days"));
  EXPECT_THAT(printed, HasSubstr("costs 2,400 (likely"));
  EXPECT_THAT(printed, HasSubstr("fast is worth considering too: it is 2.00× as fast, and costs 100% more."));
  EXPECT_THAT(printed, HasSubstr("dear is no faster and no cheaper than cheap."));
  const Json page = inspect_page(read_text(scratch.path("out/report.html")), R"js(
    return {names: texts("#ranking td.name"), marks: all("#costs circle").map((mark) => mark.getAttribute("class"))};)js");
  EXPECT_THAT(read_text(scratch.path("out/report.html")), HasSubstr("Cluster: 1 × 8 a100."));
  EXPECT_EQ(page["names"], Json({"cheap", "fast", "dear"}));
  EXPECT_EQ(page["marks"], Json({"worth", "worth", "beaten"}));
}

TEST_F(Offers, ThatMissTheDeadlineComeLast) {
  const std::string printed = sweep(study + "deadline: 2 weeks\n").out;
  EXPECT_THAT(printed, ::testing::StartsWith("The cheapest offer within the deadline of 2 weeks is fast.\n"));
  EXPECT_THAT(printed, HasSubstr("cheap misses the deadline: it takes 25.0 days."));
  EXPECT_THAT(printed, ::testing::Not(HasSubstr("overlap")));
  EXPECT_THAT(sweep(study + "deadline: 1 day\n").out, HasSubstr("Nothing meets the deadline"));
}

TEST_F(Offers, GiveTheWinnersLaunchFiles) {
  ASSERT_EQ(sweep(study, "--export launch").status, 0);
  EXPECT_THAT(
      read_text(scratch.path("launch/LAUNCH.md")),
      ::testing::AllOf(HasSubstr("    cheap\n"), HasSubstr("1 × 4 a100"), HasSubstr("--plan launch/plan.yaml")));
  EXPECT_NEAR(program_json({"run", "--plan", scratch.path("launch/plan.yaml")}).at("results")[0].at("cost"), 2400,
              1e-6);
}

TEST_F(Offers, DoNotWinByLeavingNodesIdle) {
  const std::string slow_and_fast = R"(workload: sd15
global-batch: 16
samples: 1M
strategies: ddp
gpu: a100
gpus-per-node: 2
nodes: 2
offers:
  - {name: slow, nic-rate: 1Gbps, price: 2.1}
  - {name: fast, nic-rate: 100Gbps, price: 2}
)";
  const Json whole = Json::parse(sweep(slow_and_fast, "--json").out);
  const Json& slow = whole["results"][0];
  EXPECT_EQ(whole["ranking"][0]["name"], "fast");
  EXPECT_EQ(slow["gpus_in_use"], 2);
  EXPECT_NEAR(slow["cost"].get<double>(), slow["days"].get<double>() * 24 * 4 * 2.1, 1e-9);
  EXPECT_THAT(unwrapped(sweep(slow_and_fast).out),
              HasSubstr("slow uses 2 of its 4 GPUs. If you can rent only those, it costs about " +
                        format_amount(slow["cost"].get<double>() / 2)));
  const std::string in_part = unwrapped(sweep(slow_and_fast + "objective: cost\n").out);
  EXPECT_THAT(in_part, ::testing::StartsWith("The cheapest offer is fast"));
  EXPECT_THAT(in_part, HasSubstr("on 2 of 4 GPUs, paying only for those at 2.00 a GPU-hour"));
}

TEST_F(Offers, AreComparedByTheirOwnRuns) {
  const Json ranking =
      Json::parse(sweep(study + "  - {name: short, gpu: a100, price: 2, samples: 72M}\n", "--json").out)["ranking"];
  EXPECT_EQ(ranking[0],
            (Json{{"index", 3}, {"name", "short"}, {"rank", 1}, {"tie", false}, {"worth_considering", true}}));
  EXPECT_EQ(ranking[1]["worth_considering"], false);
}

TEST_F(Offers, ThatTieInCostAreJudgedByTime) {
  const std::string printed = unwrapped(sweep(study + R"(  - {name: twin, gpu: a100, gpus-per-node: 4, price: 1.01}
  - {name: double, gpu: a100, gpus-per-node: 8, price: 1.02}
)")
                                            .out);
  EXPECT_THAT(printed, HasSubstr("twin is no faster and no cheaper than cheap."));
  EXPECT_THAT(printed,
              HasSubstr("double ties with it in cost (+2.0%) and is 2.00× as fast, so it is likely the better buy."));
}

TEST_F(Offers, ThatDoNotFitAreNamedAndNotExported) {
  const Finished finished = sweep(
      "workload: sdxl\nglobal-batch: 1\nsamples: 1M\nstrategies: ddp\noffers: [{name: tiny, gpu: rtx3090, "
      "gpus-per-node: 1, price: 1}]",
      "--export launch");
  EXPECT_THAT(unwrapped(finished.out), HasSubstr("1 out_of_memory (tiny: "));
  EXPECT_THAT(finished.err, HasSubstr("none was written"));
}

TEST_F(Offers, ForImagesSayWhatAnImageIs) {
  const std::string printed =
      unwrapped(sweep("workload: flux\nsteps: 4\nstrategies: single\noffers: [{name: a, gpu: h100, price: 1}]").out);
  EXPECT_THAT(printed, HasSubstr("an image has 4 steps with guidance; guidance is on, and this model was distilled"));
}

TEST_F(Offers, TakePricesAsPeopleTypeThem) {
  for (const std::string price : {"USD 1", "1.00 EUR", "₹1", "$1/GPU/hr", "US$1/gpu-hour"}) {
    EXPECT_EQ(
        program_json({"run", "--workload", "tiny-unet", "--gpu", "a100", "--price", price})["results"][0]["price"], 1)
        << price;
  }
}

TEST_F(Offers, AreNotWhatAGridCallsSo) {
  const std::string grid = "workload: model.yaml\nstrategy: ddp\ngrid:\n  maker: [{name: a, platform: v100-2x8}]\n";
  const Finished called_offer = sweep(boost::replace_first_copy(grid, "maker", "offer"));
  ASSERT_EQ(called_offer.status, 0) << called_offer.err;
  EXPECT_EQ(boost::replace_first_copy(called_offer.out, "offer", "maker"), sweep(grid).out);
}

TEST_F(Offers, SayWhatIsMissingAndWhere) {
  EXPECT_THAT(refusal(", price: 2", ""), ::testing::ContainsRegex("offers.yaml:7: .*'fast' has no 'price'"));
  EXPECT_THAT(refusal("gpu: a100, ", ""), ::testing::ContainsRegex("offers.yaml:6: .*no cluster"));
  EXPECT_THAT(refusal("price: 2", "price: 2 €"), HasSubstr("convert one"));
  EXPECT_THAT(refusal("price: 2", "price: 2,50"), ::testing::ContainsRegex("offers.yaml:7: .*a comma ends a value"));
  EXPECT_THAT(refusal("gpus-per-node: 8", "gpus: 8"), ::testing::ContainsRegex("offers.yaml:7: gpus: .*'nodes'"));
  EXPECT_THAT(refusal("offers:", "faster-nic: 4\noffers:"), HasSubstr("a factor like 4x"));
  EXPECT_THAT(refusal("offers:", "deadline: 1 month\noffers:"), HasSubstr("14d"));
  EXPECT_THAT(refusal("samples: 288M\n", ""), HasSubstr("'samples' is missing"));
  EXPECT_THAT(refusal("name: fast", "name: dear"), HasSubstr("listed twice"));
}

}  // namespace
}  // namespace bubblesim::testing
