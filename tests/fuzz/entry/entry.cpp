// libFuzzer's entry points. The program's own name, fuzz_NAME, picks the parser.
#include <cstdint>
#include <string>

#include "tests/fuzz/parsers.hpp"

namespace {
std::string parser;
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  parser = **argv;
  parser.erase(0, parser.rfind("fuzz_") + 5);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bubblesim::testing::accepts(parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
