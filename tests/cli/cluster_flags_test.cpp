#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "study/request/groups.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

class ClusterFlags : public ::testing::Test {
 protected:
  /// Runs a shell line, in which `bubblesim` is the built program, in the scratch folder.
  Finished line(const std::string& text) const {
    return shell("cd " + shell_word(scratch.path()) + "; bubblesim() { " + shell_word(build_path("bubblesim")) +
                 " \"$@\"; }; " + text);
  }
  Json results(const std::string& text) const {
    const Finished finished = line(text + " --json");
    if (finished.status != 0) throw std::runtime_error(finished.err);
    return Json::parse(finished.out).at("results");
  }
  Json first(const std::string& text) const { return results(text).at(0); }
  std::string refusal(const std::string& text) const {
    const Finished finished = line(text);
    EXPECT_EQ(finished.status, 2) << text;
    return finished.err;
  }
  void write_profile(const std::string& speed) const {
    scratch.write("study/card.yaml", "format: 1\nbase: a100\nspeed: " + speed + '\n');
  }

  Scratch scratch;
  const std::string run = "bubblesim run --workload sd15 --strategy ddp ";
  const std::string cluster = " --gpu h100 --nodes 2 --gpus-per-node 2 --nic-rate 25Gbps ";
};

TEST_F(ClusterFlags, GiveWhatTheGeneratedFileGives) {
  const std::string flags = cluster + "--nics 2 --memory 40GiB --speed 500Tf --intra-node pcie --p2p off ";
  ASSERT_EQ(line("bubblesim platform generate" + flags + "--out c.xml").status, 0);
  for (const std::string command : {"run", "compare --strategies gpipe", "tune --global-batch 4 --strategies ddp",
                                    "infer --steps 2 --gpus 4 --strategy distrifusion"}) {
    const Json from_flags = first(fmt::format("bubblesim {} --workload sd15{}", command, flags));
    const Json from_file = first("bubblesim " + command + " --workload sd15 --platform c.xml");
    EXPECT_EQ(from_flags["status"], "ok") << command;
    for (const char* field : {"links", "devices", "compute_seconds", "exposed_communication_seconds"})
      EXPECT_EQ(from_flags[field], from_file[field]) << command << ' ' << field;
    EXPECT_EQ(from_flags["settings"]["nic_rate"], "25Gbps");
    EXPECT_FALSE(from_flags["settings"].contains("platform"));
  }
  EXPECT_EQ(Json::parse(line("bubblesim platform --json" + flags).out)["routes"],
            Json::parse(line("bubblesim platform c.xml --json").out)["routes"]);
}

TEST_F(ClusterFlags, AreInTheHelpOfEveryCommand) {
  for (const std::string command : {"run", "compare", "tune", "infer", "platform", "platform generate"}) {
    const std::string help = line("bubblesim " + command + " --help").out;
    for (const Option& option : cluster_options()) EXPECT_THAT(help, HasSubstr("  --" + option.name + ' ')) << command;
  }
}

TEST_F(ClusterFlags, NameTheClusterInHeadings) {
  EXPECT_THAT(line(run + cluster).out, HasSubstr(" on 2 × 2 h100, 1 NIC of 25 Gb/s "));
  EXPECT_THAT(line(run + "--gpu a100 --memory 40GiB").out, HasSubstr(" on 1 × 8 a100, memory 40GiB "));
  const Json shown = Json::parse(line("bubblesim platform --gpu a100 --nodes 2 --nics 2 --route 0,8 --json").out);
  EXPECT_EQ(shown["name"], "2 × 8 a100, 2 NICs of 100 Gb/s");
  EXPECT_EQ(shown["routes"][0]["bytes_per_second"], 100e9 / 8);
}

TEST_F(ClusterFlags, AreRefusedWithTheirNames) {
  const std::pair<std::string, const char*> cases[] = {
      {run + "--gpu h100 --platform v100-2x8", "--gpu: contradicts --platform v100-2x8"},
      {run + "--nic-rate 1Gbps --platform v100-2x8", "--nic-rate: contradicts --platform v100-2x8"},
      {run + "--nodes 2", "--nodes: describes a cluster whose GPU is not named; add --gpu"},
      {run + "--gpu h100 --oversubscription 2", "--oversubscription: one node has no network"},
      {run + "--gpu h100 --nodes 4 --nodes-per-switch 2", "--nodes-per-switch: switches limit nothing"},
      {run + "--gpu ''", "--gpu: "},
      {"bubblesim run --workload sd15 --gpu h100 --strategy ddp:nics=9", "ddp:nics: a GPU uses one NIC"},
      {"bubblesim infer --workload sd15 --gpu 4", "infer uses --gpus"},
      {"bubblesim infer --workload sd15 --gpus h100", "write --gpu h100"},
      {"bubblesim platform v100-2x8 --nodes 4", "--nodes: contradicts --platform"},
      {"bubblesim platform --nodes 2 generate --gpu h100", "--nodes: belongs to generate"}};
  for (const auto& [command, message] : cases) EXPECT_THAT(refusal(command), HasSubstr(message));
}

TEST_F(ClusterFlags, OverridesGetAnEngineEach) {
  const std::string compare = "bubblesim compare --workload sd15 --strategies ";
  const Json rows = results(compare + "ddp,ddp:nic-rate=100Gbps,ddp:platform=rtx3090-2" + cluster);
  EXPECT_LT(rows[1]["iteration_seconds"], rows[0]["iteration_seconds"]);
  EXPECT_EQ(rows[2]["devices"], first(run + "--platform rtx3090-2")["devices"]);
  EXPECT_EQ(first(compare + "ddp:gpu=h100:nodes=2:gpus-per-node=2:nic-rate=25Gbps --platform v100-2x8")["settings"],
            rows[0]["settings"]);
}

TEST_F(ClusterFlags, AreInTheCommandThatRerunsATunedPlan) {
  const Json best = first("bubblesim tune --workload sd15 --global-batch 8 --strategies ddp:nics=2" + cluster);
  const Json again = first(best["rerun"]);
  EXPECT_EQ(again["iteration_seconds"], best["iteration_seconds"]);
  EXPECT_EQ(again["settings"]["nics"], "2");
}

TEST_F(ClusterFlags, AreKeptInPlansAndCanBeChanged) {
  const Json saved = first(run + cluster + "--memory 40GiB --save-plan p.yaml");
  const std::string rerun = "bubblesim run --plan p.yaml ";
  EXPECT_EQ(first(rerun)["devices"], saved["devices"]);

  const Json faster = first(rerun + "--nic-rate 100Gbps");
  EXPECT_LT(faster["iteration_seconds"], saved["iteration_seconds"]);
  EXPECT_EQ(faster["settings"]["memory"], "40GiB");

  const Json other_gpu = first(rerun + "--gpu a100")["settings"];
  EXPECT_EQ(other_gpu["nic_rate"], "25Gbps");
  EXPECT_FALSE(other_gpu.contains("memory"));
  EXPECT_THAT(line(rerun + "--gpu a100").err, HasSubstr("--memory 40GiB, which is left out for another GPU"));

  EXPECT_FALSE(first(rerun + "--platform v100-2x8 --save-plan q.yaml")["settings"].contains("nodes"));
  EXPECT_EQ(first("bubblesim run --plan q.yaml --memory 40GiB" + cluster)["devices"], saved["devices"]);
  EXPECT_THAT(refusal("bubblesim run --plan q.yaml --nic-rate 1Gbps"), HasSubstr("--platform v100-2x8 of q.yaml"));
}

TEST_F(ClusterFlags, AProfileFileMovesWithItsPlan) {
  write_profile("100Tf");
  const Json saved = first(run + "--gpu study/card.yaml --save-plan study/p.yaml");
  EXPECT_EQ(first("mv study moved; bubblesim run --plan moved/p.yaml")["devices"], saved["devices"]);
}

TEST_F(ClusterFlags, AreAxesOfASweep) {
  write_profile("100Tf");
  scratch.write("study/s.yaml",
                "workload: sd15\nstrategy: ddp\ngpu: card.yaml\ngpus-per-node: 2\noversubscription: 2\n"
                "grid:\n  nodes: [1, 2]\n  nic-rate: [1Gbps, 10Gbps]\n");
  const std::string sweep = "bubblesim sweep study/s.yaml --out out --jobs 1";
  const Json rows = results(sweep);
  EXPECT_THAT(rows[0]["reason"].get<std::string>(), HasSubstr("one node has no network"));
  EXPECT_LT(rows[3]["iteration_seconds"], rows[2]["iteration_seconds"]);
  EXPECT_EQ(rows[3]["gpu_profiles"], Json::array({"card.yaml"}));
  EXPECT_THAT(read_text(scratch.path("out/report.html")), HasSubstr(R"("glob":"nic*","rates":[125000000)"));
  write_profile("200Tf");
  EXPECT_THAT(refusal(sweep), HasSubstr("the file 'card.yaml' changed"));
}

TEST_F(ClusterFlags, AStudyIsToldItsLine) {
  scratch.write("bad.yaml", "format: 1\nspeed: fast\n");
  const std::pair<const char*, const char*> cases[] = {
      {"gpu: h100\nnics: 9", "s.yaml:3: nics: a GPU uses one NIC"},
      {"gpu: h100\noversubscription: 2", "s.yaml:3: oversubscription: one node"},
      {"nodes: 2", "s.yaml:2: nodes: describes a cluster whose GPU is not named"},
      {"platform: v100-2x8\ngrid:\n  nodes: [1, 2]", "s.yaml:4: nodes: contradicts --platform"},
      {"platform: v100-2x8\nstrategy: ddp:nodes=2", "s.yaml:3: ddp:nodes: contradicts --platform"},
      {"gpu: h1000", "s.yaml:2: gpu: "},
      {"gpu: none.yaml", "s.yaml:2: gpu: there is no file"},
      {"gpu: bad.yaml", "bad.yaml:2: speed"}};
  for (const auto& [keys, message] : cases) {
    scratch.write("s.yaml", std::string("workload: sd15\n") + keys + '\n');
    EXPECT_THAT(refusal("bubblesim sweep s.yaml --out out"), HasSubstr(message));
  }
}

TEST_F(ClusterFlags, EveryProfileMakesAClusterThatRuns) {
  for (const std::string& gpu : platform::profile_names()) {
    if (gpu == "generic") continue;  // It leaves speed and memory to the host.
    const Json result = first("bubblesim run --workload tiny-unet --nodes 2 --gpus-per-node 2 --gpu " + gpu);
    EXPECT_EQ(result["status"], "ok") << gpu;
    EXPECT_EQ(platform::load_profile(gpu).links.p2p,
              !platform::load_profile(gpu).description.starts_with("NVIDIA GeForce"))
        << gpu;
  }
  EXPECT_EQ(first(run + "--gpu l40s --reserve 0%")["devices"][0]["usable_memory_bytes"], 46'068 * 0x1p20);
}

}  // namespace
}  // namespace bubblesim::testing
