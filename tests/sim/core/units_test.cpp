#include "sim/core/units.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using testing::input_error;

TEST(Units, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_rate("25 GB/s", {}), 25e9);
  EXPECT_EQ(parse_rate("100Gb/s", {}), 12.5e9);
  EXPECT_EQ(parse_rate("200Gbps", {}), 25e9);
  EXPECT_EQ(parse_rate("10 gbit/s", {}), 1.25e9);
  EXPECT_EQ(parse_rate("1.5e9", {}), 1.5e9);
  EXPECT_EQ(parse_bytes("80 GiB", {}), 80 * 0x1p30);
  EXPECT_EQ(parse_bytes("4\u00a0MB ", {}), 4e6);
  EXPECT_EQ(parse_seconds("10 us", {}), 10e-6);
  EXPECT_EQ(parse_seconds("10ms", {}), 0.01);
  EXPECT_EQ(parse_seconds("3 µs", {}), 3e-6);
  EXPECT_EQ(parse_flops("312Tf", {}), 312e12);
  EXPECT_EQ(parse_flops("989 TFLOP/s", {}), 989e12);
  EXPECT_EQ(parse_count("2.6B", {}), 2.6e9);
}

TEST(Units, AskWhereBitsAndBytesAreAmbiguous) {
  for (const char* rate : {"10gbps", "10 GBPS", "10gb/s"}) {
    EXPECT_THAT(input_error([&] { parse_rate(rate, {}); }), HasSubstr("bits or bytes")) << rate;
  }
  EXPECT_THAT(input_error([] { parse_bytes("80gb", {}); }), HasSubstr("bits or bytes"));
}

TEST(Units, RefuseWhatIsNoQuantity) {
  for (const char* rate : {"0", "-1GBps", "nan", "inf", "", "1,5 GB/s", "10 GB", "1e999"}) {
    EXPECT_THAT(input_error([&] { parse_rate(rate, {"a.xml", 3, "bw"}); }), HasSubstr("a.xml:3: bw: ")) << rate;
  }
  EXPECT_THAT(input_error([] { parse_integer("2.5", 1, 8, {}); }), HasSubstr("from 1 to 8"));
}

TEST(Units, ArePrintedWithThreeDigits) {
  EXPECT_EQ(format_seconds(0.01234), "12.3 ms");
  EXPECT_EQ(format_seconds(0.99996), "1.00 s");
  EXPECT_EQ(format_bytes(13.6e6), "13.6 MB");
  EXPECT_EQ(format_bytes(0), "0 B");
  EXPECT_EQ(format_memory(80 * 0x1p30), "80.0 GiB");
}

}  // namespace
}  // namespace bubblesim
