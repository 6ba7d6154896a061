#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "sim/platform/platform.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using testing::program;
using testing::program_json;

TEST(PlatformCommand, ListsPresetsThatLoadAndNameTheirNics) {
  const Json list = program_json({"platform"});
  ASSERT_EQ(list["platforms"].size(), platform_names().size());
  for (const Json& preset : list["platforms"]) {
    const std::string name = preset["name"];
    if (load_platform(name).nodes.size() == 1) continue;
    const Json route = program_json({"platform", name, "--link", "nic*=400Gbps"})["routes"].back();
    EXPECT_EQ(route["same_node"], false) << name;
    EXPECT_EQ(route["bytes_per_second"], 50e9) << name;
  }
  EXPECT_THAT(program({"platform"}).out, HasSubstr("one 25 Gb/s Ethernet port per node\n"));
}

TEST(PlatformCommand, GeneratesEachPresetFromTheFlagsInItsComment) {
  const std::string marker = "From 'bubblesim platform generate' with ";
  const auto body = [](const std::string& xml) { return xml.substr(xml.find("<platform")); };
  int generated = 0;
  for (const std::string& name : platform_names()) {
    const std::string xml = read_text(testing::source_path("platforms/" + name + ".xml"));
    if (xml.find(marker) == std::string::npos) continue;
    const std::size_t start = xml.find(marker) + marker.size();
    std::vector<std::string> arguments{"platform", "generate"};
    for (const std::string& flag : split(xml.substr(start, xml.find(".\n", start) - start), " ")) {
      arguments.push_back("--" + flag);
    }
    EXPECT_TRUE(body(program(arguments).out) == body(xml)) << name;
    ++generated;
  }
  EXPECT_GE(generated, 5);
}

TEST(PlatformCommand, ShowsGpusLinksAndTheRouteAskedFor) {
  const Json shown = program_json({"platform", "v100-2x8", "--route", "n1g2,3"});
  EXPECT_EQ(shown["gpus"][9], Json::parse(R"({"host": "n1g1", "node": "n1", "profile": "v100", "peak_flops": 125e12,
      "memory_bytes": 34359738368, "memory_bytes_per_second": 900e9})"));
  EXPECT_EQ(shown["links"].size(), 2 * 2 * (8 + 8 + 2 + 1));  // NVLinks, slots, host memory and the NIC
  EXPECT_EQ(shown["routes"], Json::parse(R"([{"from": "n1g2", "to": "n0g3", "same_node": false,
      "bytes_per_second": 10e9, "latency_seconds": 6e-6, "links": ["nic-n1-0_UP", "nic-n0-0_DOWN"]}])"));
  EXPECT_THAT(program({"platform", "v100-2x8"}).out, HasSubstr("16 GPUs in 2 nodes"));
}

TEST(PlatformCommand, ImportsAPasteAndShowsTheFit) {
  const testing::Scratch scratch;
  const std::string topo = scratch.write("my topo.txt", "\tGPU0\tGPU1\nGPU0\t X \tPHB\nGPU1\tPHB\t X \n");
  const std::string log = scratch.write("log",
                                        "8 2 float sum -1 20.00 0.00 0.00 0\n"
                                        "1000000000 250000000 float sum -1 100020 10.00 10.00 0\n");
  const auto result = program({"platform", "import", topo, "--gpu", "rtx3090", "--nodes", "2", "--nccl", log});
  ASSERT_EQ(result.status, 0) << result.err;
  const std::string fit = "So a PCIe slot reaches 10.";
  EXPECT_THAT(result.err, HasSubstr(fit));
  EXPECT_THAT(result.out, HasSubstr(fit));
  const Json shown = program_json({"platform", scratch.write("cluster.xml", result.out)});
  EXPECT_EQ(shown["gpus"].size(), 4);
  EXPECT_NEAR(shown["routes"][0]["bytes_per_second"].get<double>(), 10e9, 0.3e9);
}

TEST(PlatformCommand, WarnsOfANicThatAnEstimatedSlotCaps) {
  const auto generated = program({"platform", "generate", "--gpu", "a100", "--nodes", "2", "--nic-rate", "800Gbps"});
  const testing::Scratch scratch;
  const auto shown = program({"platform", scratch.write("cluster.xml", generated.out)});
  for (const auto& result : {generated, shown})
    EXPECT_THAT(result.err, HasSubstr("no one GPU reaches the NIC's 100 GB/s"));
}

TEST(PlatformCommand, AnswersBadInputWithOneLine) {
  const testing::Scratch scratch;
  const std::string chain = scratch.write("chain.xml", R"(<platform><zone id="z" routing="Full">
      <prop id="gpu" value="a100"/><host id="a" speed="1Tf"/><host id="b" speed="1Tf"/><host id="c" speed="1Tf"/>
      <link id="l" bandwidth="1GBps"/><route src="a" dst="b"><link_ctn id="l"/></route>
      <route src="b" dst="c"><link_ctn id="l"/></route></zone></platform>)");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"platform", chain}, "chain.xml:1: <zone> z: no route from 'a' to 'c'"},
      {{"platform", "a100-8x9"}, "did you mean 'a100-8x8'?"},
      {{"platform", "missing.so"}, "missing.so: cannot read it"},
      {{"platform", "rtx3090-2", "--link", "nic*=1GBps"}, "matches nothing"},
      {{"platform", "rtx3090-2", "--link", "pcie*"}, "not GLOB=RATE"},
      {{"platform", "rtx3090-2", "--route", "0,2"}, "from 0 to 1"},
      {{"platform", "generate"}, "--gpu"},
      {{"platform", "generate", "--gpu", "a100", "--nic-rate", "10gbps"}, "bits or bytes"},
      {{"platform", "import", scratch.write("pair", "GPU0 GPU1\nGPU0 X PHB\nGPU1 PHB X"), "--gpu", "l40s",
        "--nvlink-hosts", "2"},
       "--nvlink-hosts: the table does not show GPUs on an NVSwitch"},
      {{"platform", "import", "--gpu", "a100"}, "nvidia-smi topo -m"}};
  for (const auto& [arguments, message] : cases) {
    const auto result = program(arguments);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
  }
}

}  // namespace
}  // namespace bubblesim
