#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

Json small_pixart_run(const std::vector<std::string>& more) {
  std::vector<std::string> arguments{"run",   "--workload", "pixart",  "--set", "num_layers=2",
                                     "--gpu", "h100",       "--nodes", "1",     "--gpus-per-node",
                                     "1",     "--strategy", "ddp"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return program_json(arguments).at("results").at(0);
}

TEST(PrecisionFlags, EachSpellingSetsTheBitsAndTheState) {
  struct Spelling {
    const char* word;
    int bits;
    double state;
  };
  const Spelling spellings[] = {
      {"bf16", 16, 16}, {"fp32", 32, 16}, {"pure-16", 16, 8}, {"fp8", 16, 16}, {"tf32", 32, 16}};
  for (const Spelling& spelling : spellings) {
    const Json model = program_json({"workload", "pixart", "--set", "num_layers=1", "--precision", spelling.word});
    EXPECT_EQ(model.at("precision"), spelling.bits) << spelling.word;
    EXPECT_EQ(model.at("state_bytes"), spelling.state * model.at("parameters").get<double>()) << spelling.word;
  }
}

TEST(PrecisionFlags, ASavedPlanKeepsThem) {
  const Scratch folder;
  const std::string plan = folder.path("plan.yaml");
  const Json first = small_pixart_run(
      {"--precision", "autocast", "--weights", "nf4", "--lora", "4", "--optimizer", "adafactor", "--save-plan", plan});
  const Json again = program_json({"run", "--plan", plan}).at("results").at(0);
  EXPECT_EQ(again.at("iteration_seconds"), first.at("iteration_seconds"));
  EXPECT_EQ(again.at("settings").at("precision"), "autocast");
  EXPECT_EQ(again.at("settings").at("weights"), "nf4");
}

TEST(PrecisionFlags, BadValuesNameTheGoodOnes) {
  EXPECT_THAT(program({"workload", "sd15", "--precision", "half"}).err, HasSubstr("pure-16"));
  EXPECT_THAT(program({"workload", "sd15", "--weights", "int2"}).err, HasSubstr("nf4"));
  EXPECT_NE(program({"workload", "sd15", "--gradient-precision", "autocast"}).status, 0);
}

}  // namespace
}  // namespace bubblesim::testing
