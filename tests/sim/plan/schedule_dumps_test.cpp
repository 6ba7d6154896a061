#include <gmock/gmock.h>

#include "sim/plan/schedule_csv.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

std::string schedule_as_read(const std::string& text) {
  return plan::schedule_text(plan::parse_schedule(text, "a.csv").orders);
}

TEST(ScheduleDumps, CommunicationIsLeftToTheSimulation) {
  EXPECT_EQ(schedule_as_read("0UNSHARD,0F0,0SEND_F0,0F1,0SEND_F1,0RECV_B0,0B0,0RECV_B1,0B1,0RESHARD\n"
                             "1RECV_F0,1F0,1B0,1SEND_B0,1RECV_F1,1F1,1B1,1SEND_B1,1REDUCE_GRAD\n"),
            "0F0,0F1,0B0,0B1\n1F0,1B0,1F1,1B1\n");
  EXPECT_THAT(input_error([] { schedule_as_read("0F0,0SEND,0B0"); }), ::testing::HasSubstr("'0SEND' is not an action"));
}

TEST(ScheduleDumps, BesideItsWeightGradientAnOldBIsTheInputGradient) {
  EXPECT_EQ(schedule_as_read("0F0,0F1,0B0,0B1,0W1\n"), "0F0,0F1,0B0,0I1,0W1\n");
  EXPECT_NE(input_error([] { schedule_as_read("0F0,0F1,0I0,0W0,0B1,0W1\n"); }), "no error");
}

}  // namespace
}  // namespace bubblesim::testing
