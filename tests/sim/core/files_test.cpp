#include "sim/core/files.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

using namespace std::literals;

TEST(Files, AreDecodedFromWindowsForms) {
  EXPECT_EQ(decode_text("\ufeffa\r\nb\rc", ""), "a\nb\nc");
  EXPECT_EQ(decode_text("\xff\xfe\xe9\0\r\0\n\0"sv, ""), "é\n");
  EXPECT_EQ(decode_text("\xfe\xff\0x"sv, ""), "x");
  EXPECT_EQ(decode_text("x\0y\0"sv, ""), "xy");
  EXPECT_EQ(decode_text("3 \xb5s", ""), "3 µs");
  EXPECT_THROW(decode_text("\xff\xfex\0y"sv, ""), InputError) << "cut in the middle of a letter";
  EXPECT_THROW(decode_text("PK\3\4\0\0"sv, ""), InputError);
}

// Statistical detectors take the first for Latin-1, by its English, and the second for UTF-16.
TEST(Files, WithOneAccentedLetterAreNotGuessedWrong) {
  const std::string prose = "# The rest of the constants are those of the other host in the entrée.\n";
  EXPECT_EQ(decode_text(prose, ""), prose);
  EXPECT_EQ(decode_text("# \xb5s\n0.031\n0.029\n", ""), "# µs\n0.031\n0.029\n");
  const std::string long_start(100'000, '#');
  EXPECT_EQ(decode_text(long_start + "\x80\x96", ""), long_start + "€–");
  EXPECT_EQ(decode_text("", ""), "");
}

TEST(Files, ThatAreEndlessOrMissingAreRefused) {
  EXPECT_THAT(testing::input_error([] { read_text("/dev/zero"); }), ::testing::HasSubstr("limit"));
  EXPECT_THAT(testing::input_error([] { read_text("absent.yaml"); }), ::testing::HasSubstr("absent.yaml"));
}

TEST(Files, KeepTheirOldContentIfAWriteFails) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("a.txt", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{4, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(write_file(path, "far too long"), std::system_error);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, ThatAreWrittenInPartsAppearAtTheCommit) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("a.txt", "old");
  OutputFile{path}.write("given up");
  OutputFile file(path);
  std::string all;
  for (const std::string& part : {"a"s, std::string(3 << 20, 'b'), "c"s}) {
    file.write(part);
    all += part;
  }
  EXPECT_EQ(read_text(path), "old");
  file.commit();
  EXPECT_TRUE(read_text(path) == all);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

}  // namespace
}  // namespace bubblesim
