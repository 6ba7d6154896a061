#include <gmock/gmock.h>

#include "sim/graph/graph_builder.hpp"
#include "tests/sim/importer/samples.hpp"
#include "tests/sim/platform/routes.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string a100_table = uniform_table(8, "NV12");
const platform::ClusterSpec two_a100_nodes{.gpu = "a100", .nodes = 2};

/// Of a collective over the first `gpus` GPUs, on the engine.
double engine_seconds(Engine& engine, Collective kind, int gpus, double bytes) {
  graph::GraphBuilder builder(engine, {{.gpus = gpus}});
  builder.collective(builder.pattern_inside(kind, 0), {}, bytes);
  return static_cast<double>(engine.run(std::move(builder).finish()).makespan) / 1e9;
}

double route_rate(const Imported& result, int from, int to) { return Engine(result.platform).route(from, to).rate; }

TEST(ImportFit, RecoversTheClusterThatMadeItsLogs) {
  const platform::ClusterSpec truth{
      .gpu = "a100", .nodes = 2, .intra_rate = 180e9, .intra_latency = 7e-6, .nic_rate = 3e9, .network_latency = 40e-6};
  Engine real(parse_platform(platform::generate_platform(truth), "real"));
  for (const auto& [name, kind] : {std::pair("all_reduce", Collective::all_reduce),
                                   {"all_gather", Collective::all_gather},
                                   {"reduce_scatter", Collective::reduce_scatter}}) {
    std::vector<std::string> logs;
    for (const int ranks : {16, 8}) {
      const auto seconds = [&, kind = kind](double bytes) { return engine_seconds(real, kind, ranks, bytes); };
      logs.push_back(SampleLog{.test = name, .ranks = ranks, .seconds = seconds}.text());
    }
    Engine fitted(imported(a100_table, two_a100_nodes, logs).platform);
    EXPECT_NEAR(fitted.route(0, 1).rate, 180e9, 1e9) << name;
    EXPECT_NEAR(fitted.route(0, 8).rate, 3e9, 0.02e9) << name;
    for (const double bytes : {1e3, 1e6, 1e9}) {
      const double seconds = engine_seconds(real, kind, 16, bytes);
      EXPECT_NEAR(engine_seconds(fitted, kind, 16, bytes), seconds, 0.03 * seconds) << name << bytes;
    }
  }
}

TEST(ImportFit, GivesTheTimesOfAPcieNodesLogs) {
  const std::string table = topo_table({.gpus = 8}, [](int a, int b) { return a / 4 == b / 4 ? "NODE" : "SYS"; });
  const Imported result =
      imported(table, {.gpu = "l40s"},
               {SampleLog{.ranks = 8, .busbw = 2e9}.text(), SampleLog{.ranks = 2, .busbw = 18e9}.text()});
  Engine engine(result.platform);
  EXPECT_NEAR(engine_seconds(engine, Collective::all_reduce, 8, 4e9), 4 * 1.75 / 2, 0.05);
  EXPECT_NEAR(engine_seconds(engine, Collective::all_reduce, 2, 4e9), 4 / 18.0, 0.005);
  EXPECT_THAT(result.report, HasSubstr("So a PCIe slot reaches 18."));
  EXPECT_THAT(result.platform.estimated_links, Not(::testing::Contains("pcie-n0-g0")));
}

TEST(ImportFit, ReadsTwoNodesAsATreeUnlessToldOtherwise) {
  // Each node sends 5 GB/s in a tree, and 1.875 times that in a ring.
  SampleLog log{.ranks = 16, .busbw = 1.875 * 5e9};
  EXPECT_NEAR(route_rate(imported(a100_table, two_a100_nodes, {log.text()}), 0, 8), 5.1e9, 0.15e9);
  log.heading = "NCCL_ALGO=Ring";
  EXPECT_NEAR(route_rate(imported(a100_table, two_a100_nodes, {log.text()}), 0, 8), 1.875 * 5e9, 0.1e9);
}

TEST(ImportFit, ReadsEveryTestBetweenTwoHosts) {
  for (const auto& [name, test] : importer::nccl_test_names) {
    const SampleLog log{.test = std::string(name), .ranks = 2, .per_host = 1, .busbw = 6e9};
    const Imported result = imported(a100_table, two_a100_nodes, {log.text()});
    EXPECT_THAT(result.report, HasSubstr(fmt::format("which is {} of 2 GPUs on 2 hosts", name)));
    EXPECT_NEAR(route_rate(result, 0, 8), 6e9, 0.2e9) << name;
    EXPECT_DOUBLE_EQ(route_rate(result, 0, 1), 12 * 19.6e9) << name;
  }
}

TEST(ImportFit, GivesSendrecvsRateToNvlinksButNotItsLatency) {
  const SampleLog log{.test = "sendrecv", .busbw = 150e9, .heading = "./sendrecv_perf -g 8", .lists_ranks = false};
  Engine engine(imported(a100_table, {.gpu = "a100"}, {log.text()}).platform);
  EXPECT_NEAR(engine.route(2, 3).rate, 150e9, 0.1e9);
  EXPECT_DOUBLE_EQ(engine.route(2, 3).latency, 4e-6);
}

TEST(ImportFit, NeverChargesASlowNetworkToNvlinks) {
  const auto error = [](const SampleLog& log) {
    return input_error([&] { imported(a100_table, two_a100_nodes, {log.text()}); });
  };
  const std::string question = "ranks on one host or on several?";
  EXPECT_THAT(error({.ranks = 8, .busbw = 90e9, .lists_ranks = false}), HasSubstr(question));
  EXPECT_THAT(error({.ranks = 2, .heading = "mpirun -np 2 -H a,b all_reduce_perf -g 1", .lists_ranks = false}),
              HasSubstr(question));
  EXPECT_THAT(error({.ranks = 2, .busbw = 11e9}), HasSubstr("the ranks did not use them"));
  const SampleLog placed{
      .ranks = 2, .busbw = 11e9, .heading = "mpirun -np 2 -N 1 all_reduce_perf -g 1", .lists_ranks = false};
  EXPECT_NEAR(route_rate(imported(a100_table, two_a100_nodes, {placed.text()}), 0, 8), 11e9, 0.3e9);
}

TEST(ImportFit, SaysWhenALogGivesOnlyALowerBound) {
  const std::string table = topo_table({.gpus = 4, .nics = 4},
                                       [](int gpu, int column) { return column % 4 / 2 == gpu / 2 ? "PIX" : "NODE"; });
  SampleLog log{.ranks = 8, .per_host = 4, .busbw = 20e9, .heading = "NCCL_ALGO=Ring"};
  const Imported result = imported(table, {.gpu = "l40s", .nodes = 2}, {log.text()});
  EXPECT_THAT(result.report, HasSubstr("PCIe may be the limit here, so the log gives only a lower bound"));
  Engine engine(result.platform);
  EXPECT_EQ(engine.route(0, 4).rate, 12.5e9);
  EXPECT_NEAR(engine_seconds(engine, Collective::all_gather, 8, 4e9), 4 * 0.875 / 20, 0.01);
  EXPECT_EQ(route_rate(imported(table, {.gpu = "l40s", .nodes = 2, .nic_rate = 9e9}, {log.text()}), 0, 4), 9e9);
  log.busbw = 4e9;
  EXPECT_THAT(imported(table, {.gpu = "l40s", .nodes = 2}, {log.text()}).report, Not(HasSubstr("lower bound")));
}

TEST(ImportFit, MarksANicThatIsOnlyBoundedUntilALogSettlesIt) {
  const std::string table = uniform_table(4, "PHB");
  const std::string bounding = SampleLog{.ranks = 8, .per_host = 4, .busbw = 20e9, .heading = "NCCL_ALGO=Ring"}.text();
  const std::string settling = SampleLog{.test = "sendrecv", .ranks = 2, .per_host = 1, .busbw = 10e9}.text();
  const platform::ClusterSpec spec{.gpu = "l40s", .nodes = 2, .nics = 4};
  EXPECT_TRUE(std::ranges::count(imported(table, spec, {bounding}).platform.estimated_links, "nic-n0-0"));
  const Imported both = imported(table, spec, {bounding, settling});
  EXPECT_FALSE(std::ranges::count(both.platform.estimated_links, "nic-n0-0"));
  EXPECT_NEAR(route_rate(both, 0, 4), 10e9, 0.2e9);
}

TEST(ImportFit, SaysWhenLogsConflict) {
  const auto report = [](double second_busbw) {
    return imported(a100_table, {.gpu = "a100"}, {SampleLog{}.text(), SampleLog{.busbw = second_busbw}.text()}).report;
  };
  EXPECT_THAT(report(100e9), HasSubstr("conflicts with the other logs"));
  EXPECT_THAT(report(195e9), Not(HasSubstr("conflicts")));
}

TEST(ImportFit, SaysWhenARingWouldExplainASlowSwitch) {
  const auto report = [](const SampleLog& log) {
    return imported(uniform_table(8, "NV18"), {.gpu = "h100"}, {log.text()}).report;
  };
  EXPECT_THAT(report({.busbw = 360e9}), HasSubstr("If it ran a ring"));
  EXPECT_THAT(report({.busbw = 475e9}), Not(HasSubstr("If it ran a ring")));
  EXPECT_THAT(report({.busbw = 360e9, .heading = "NCCL_NVLS_ENABLE=0"}), Not(HasSubstr("If it ran a ring")));
}

TEST(ImportFit, SaysWhenALogIsOfAnotherGpuOrOfSockets) {
  const SampleLog log{.ranks = 16, .busbw = 2e9, .heading = "a:1:2 [0] NCCL INFO Using network Socket"};
  const std::string report = imported(a100_table, two_a100_nodes, {log.text()}).report;
  EXPECT_THAT(report, HasSubstr("used TCP sockets"));
  EXPECT_THAT(report, Not(HasSubstr("Check the GPU")));
  const std::string other = swapped(log.text(), "] A100", "] Tesla V100-SXM2-32GB");
  EXPECT_THAT(imported(a100_table, two_a100_nodes, {other}).report, HasSubstr("this log ran on 'V100'"));
}

TEST(ImportFit, SaysWhenTheRateStillRises) {
  const auto report = [](const SampleLog& log) { return imported(a100_table, {.gpu = "a100"}, {log.text()}).report; };
  EXPECT_THAT(report({.latency = 4e-3, .smallest = 0x1p24, .largest = 0x1p30}), HasSubstr("The rate still rises"));
  EXPECT_THAT(report({}), Not(HasSubstr("lower bound")));
}

TEST(ImportFit, ThatIsTooFastForOneNicImpliesOnePerGpu) {
  const SampleLog log{.ranks = 16, .busbw = 160e9, .heading = "NCCL_ALGO=Ring"};
  EXPECT_NEAR(route_rate(imported(a100_table, two_a100_nodes, {log.text()}), 0, 8), 160e9 / 8, 0.7e9);
}

TEST(ImportFit, FindsAnNvlinkDomainOverSeveralHosts) {
  const std::string tray = uniform_table(4, "NV18");
  const SampleLog log{.ranks = 12, .per_host = 4, .busbw = 650e9, .heading = "NCCL_ALGO=Ring"};
  const Imported result = imported(tray, {.gpu = "b200", .nodes = 6}, {log.text()});
  EXPECT_EQ(result.platform.nodes.size(), 2);
  Engine engine(result.platform);
  EXPECT_EQ(links_on(engine, 0, 11), "nvlink-n0-g0_UP nvlink-n0-g11_DOWN");
  EXPECT_NEAR(engine_seconds(engine, Collective::all_gather, 12, 12e9), 11 / 650.0, 0.05 * 11 / 650);
  EXPECT_EQ(engine.route(0, 12).rate, 12.5e9);
  EXPECT_EQ(imported(tray, {.gpu = "b200", .nodes = 6}, {}, 2).platform.nodes.size(), 3);
  EXPECT_THAT(input_error([&] { imported(tray, {.gpu = "b200", .nodes = 4}, {log.text()}); }),
              HasSubstr("--nvlink-hosts"));
}

TEST(ImportFit, RunsSplitGroupsSideBySide) {
  // Two pairs, each across the hosts, share one NIC.
  std::string text = SampleLog{.ranks = 2, .busbw = 4e9, .lists_ranks = false}.text();
  for (int rank = 0; rank < 4; ++rank) {
    text += fmt::format("# Rank {} Group {} Pid 1 on host{} device {}\n", rank, rank % 2, rank / 2, rank % 2);
  }
  EXPECT_NEAR(route_rate(imported(a100_table, two_a100_nodes, {text}), 0, 8), 8e9, 0.2e9);
}

TEST(ImportFit, RefusesALogThatDoesNotSuit) {
  const auto error = [](const SampleLog& log, const platform::ClusterSpec& spec,
                        const std::string& table = a100_table) {
    return input_error([&] { imported(table, spec, {log.text()}); });
  };
  EXPECT_THAT(error({.largest = 0x1p20}, {.gpu = "a100"}), HasSubstr("too small to show a rate"));
  EXPECT_THAT(error({}, {.gpu = "a100", .intra_rate = 1e9}), HasSubstr("--nvlink-rate: the log"));
  EXPECT_THAT(error({.ranks = 16, .busbw = 9e9}, {.gpu = "a100", .nic_rate = 9e9}), HasSubstr("--nic-rate: the log"));
  EXPECT_THAT(error({}, {.gpu = "a100"}, uniform_table(5, "PHB")), HasSubstr("nodes of 5 GPUs"));
  EXPECT_THAT(error({.heading = "NCCL_ALGO=NVLS"}, {.gpu = "a100"}), HasSubstr("not simulated for these GPUs"));
}

}  // namespace
}  // namespace bubblesim::testing
