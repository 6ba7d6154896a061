#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/csv.hpp"
#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

Json validated(const std::string& folder) {
  return testing::program_json({"validate", testing::source_path("results/validation/" + folder), "--targets",
                                testing::source_path("results/validation/targets.csv")});
}

/// The held-out errors take many fits, so this checks that the model which they describe is still today's.
TEST(Results, ValidationIsCurrent) {
  std::map<std::string, double> stored;
  const std::string file = testing::source_path("results/validation/predictions.csv");
  constexpr std::size_t columns = 7, fitted = 3;
  read_csv(read_text(file), file, columns, [&](const std::vector<std::string>& cells, const Place& place) {
    if (place.line > 1) stored[cells[0] + ' ' + cells[1]] = std::stod(cells[fitted]);
  });
  const Json rows = validated("published").at("rows");
  ASSERT_EQ(rows.size(), stored.size());
  for (const Json& row : rows) {
    const std::string run = row.at("set").get<std::string>() + ' ' + row.at("id").get<std::string>();
    EXPECT_NEAR(row.at("predicted_seconds").get<double>() / stored.at(run), 1, 0.005)
        << run << ": run scripts/calibrate";
    EXPECT_EQ(row.at("predicted_out_of_memory"), false) << run << " ran";
  }
}

TEST(Results, KernelsThatTheFitNeverSawAreWithinTheirTargets) {
  const Json sets = validated("kernels").at("sets");
  ASSERT_EQ(sets.size(), 4);
  for (const Json& set : sets) {
    if (set.at("target").is_null()) continue;
    EXPECT_LE(set.at("held_out_mean_error").get<double>(), set.at("target").get<double>()) << set.at("set");
  }
}

}  // namespace
}  // namespace bubblesim
