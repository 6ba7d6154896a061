#include "tests/support/property.hpp"

#include <gtest/gtest-spi.h>

#include <vector>

namespace bubblesim {
namespace {

TEST(Property, AFailureIsShrunkToTheSmallestCase) {
  EXPECT_NONFATAL_FAILURE(testing::for_all({}, [] { EXPECT_LT(testing::draw(0, 100'000), 37); }), "37 vs 37");
}

TEST(Property, EveryRunTriesTheSameCases) {
  std::vector<int> first, second;
  for (std::vector<int>* drawn : {&first, &second}) {
    testing::for_all({}, [&] { drawn->push_back(testing::draw(0, 100'000)); });
  }
  EXPECT_EQ(first, second);
  EXPECT_NE(first.front(), first.back());
}

}  // namespace
}  // namespace bubblesim
