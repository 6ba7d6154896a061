#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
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
  EXPECT_EQ(page["names"], Json({"cheap", "fast", "dear"}));
  EXPECT_EQ(page["marks"], Json({"worth", "worth", "beaten"}));
}

TEST_F(Offers, ThatMissTheDeadlineComeLast) {
  EXPECT_THAT(sweep(study + "deadline: 2 weeks\n").out, ::testing::StartsWith("The cheapest offer is fast.\n"));
  EXPECT_THAT(sweep(study + "deadline: 1 day\n").out, HasSubstr("Nothing meets the deadline"));
}

TEST_F(Offers, GiveTheWinnersLaunchFiles) {
  ASSERT_EQ(sweep(study, "--export launch").status, 0);
  EXPECT_THAT(read_text(scratch.path("launch/LAUNCH.md")), HasSubstr("1 × 4 a100"));
  EXPECT_NEAR(program_json({"run", "--plan", scratch.path("launch/plan.yaml")}).at("results")[0].at("cost"), 2400,
              1e-6);
}

TEST_F(Offers, SayWhatIsMissingAndWhere) {
  EXPECT_THAT(refusal(", price: 2", ""), ::testing::ContainsRegex("offers.yaml:7: .*no 'price'"));
  EXPECT_THAT(refusal("gpu: a100, ", ""), ::testing::ContainsRegex("offers.yaml:6: .*no cluster"));
  EXPECT_THAT(refusal("price: 2", "price: 2 €"), HasSubstr("convert one"));
  EXPECT_THAT(refusal("price: 2", "price: 2,50"), HasSubstr("offers.yaml:7"));
  EXPECT_THAT(refusal("samples: 288M\n", ""), HasSubstr("'samples' is missing"));
  EXPECT_THAT(refusal("name: fast", "name: dear"), HasSubstr("listed twice"));
}

}  // namespace
}  // namespace bubblesim::testing
