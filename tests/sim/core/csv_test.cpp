#include "sim/core/csv.hpp"

#include <gmock/gmock.h>

#include <map>

#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using CellsByLine = std::map<int, std::vector<std::string>>;

CellsByLine csv_records(std::string_view text, std::size_t most_columns = 100) {
  CellsByLine records;
  read_csv(text, "t.csv", most_columns,
           [&](const std::vector<std::string>& cells, const Place& place) { records[place.line] = cells; });
  return records;
}

TEST(Csv, RecordsKeepTheLinesOnWhichTheyStart) {
  EXPECT_EQ(csv_records("# a \"note\nsep=;\nid; note\n;\n1; \"two;\n# \"\"lines\"\"\"\n2;1,5"),
            (CellsByLine{{3, {"id", "note"}}, {5, {"1", "two;\n# \"lines\""}}, {7, {"2", "1,5"}}}));
  EXPECT_EQ(csv_records("a\t\t\"b\"\tc\n"), (CellsByLine{{1, {"a", "", "b", "c"}}}));
}

TEST(Csv, AStrayQuotationMarkStaysInItsCell) {
  EXPECT_EQ(
      csv_records("\"Table 3\" of the paper,a 19\" rack,\"x\"\n1,the \"big\" one\n2\n"),
      (CellsByLine{{1, {"Table 3 of the paper", "a 19\" rack", "x"}}, {2, {"1", "the \"big\" one"}}, {3, {"2"}}}));
}

TEST(Csv, AnOpenQuotationMarkOrTooManyColumnsAreRefusedWithTheLine) {
  EXPECT_THAT(testing::input_error([] { csv_records("a\n\"b\nc\n"); }), ::testing::StartsWith("t.csv:2: a quotation"));
  EXPECT_THAT(testing::input_error([] { csv_records("a,b\na,b,c\n", /*most_columns=*/2); }),
              ::testing::StartsWith("t.csv:2: the limit is 2 columns"));
}

TEST(Csv, CellsAreQuotedOnlyIfTheyNeedIt) {
  EXPECT_EQ(csv_cell("plain text"), "plain text");
  EXPECT_EQ(csv_cell("a;b"), "\"a;b\"");
  EXPECT_EQ(csv_cell("19\" rack"), "\"19\"\" rack\"");
}

}  // namespace
}  // namespace bubblesim
