#include "cli/output/report/report.hpp"

#include <gmock/gmock.h>

#include "cli/output/report/lanes.hpp"
#include "sim/core/files.hpp"
#include "sim/metrics/memory.hpp"
#include "tests/cli/report/browser.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string hostile = "</script><img src=x onerror='window.ran=1'><!--/*CODE*/&amp;";

std::string report_of(std::vector<std::string> arguments) {
  const Scratch scratch;
  arguments.insert(arguments.end(), {"--report", scratch.path("report.html")});
  program_json(arguments);
  return read_text(scratch.path("report.html"));
}

std::vector<std::string> strings(const Json& list) { return list; }

TEST(Report, DrawsAComparisonAndKeepsNamesAsText) {
  const Scratch scratch;
  const std::string name = '"' + hostile + '"';
  const std::string trace =
      scratch.write("trace.yaml", "format: 1\nname: " + name + "\nlayers:\n  - {name: " + name +
                                      R"(, forward_time: 10ms, output_bytes: 4MB, saved_bytes: 1GiB}
  - {name: b, forward_time: 10ms, output_bytes: 4MB, saved_bytes: 1GiB}
  - {name: c, forward_time: 10ms, output_bytes: 4MB, saved_bytes: 1GiB}
  - {name: d, forward_time: 10ms}
skips:
  - {to: d, from: )" + name + "}\n");
  const std::string html = report_of({"compare", "--workload", trace, "--platform", "rtx3090-2", "--pp", "2",
                                      "--microbatches", "4", "--strategies", "interleaved:chunks=8,gpipe,pulse"});
  EXPECT_THAT(html, Not(HasSubstr("<img")));

  const Json page = inspect_page(html, R"js(
    const layers = all("#models rect.layers")[0];
    layers.dispatchEvent(new MouseEvent("mousemove", {clientX: layers.getBoundingClientRect().left + 5}));
    const panels = all("#timelines svg");
    const forward = panels[1].querySelector(`path[fill="${roleColours.forward}"]`);
    const answer = {
      title: texts("h1")[0], tip: texts("#tip div")[0], ran: "ran" in window,
      outside: all("[src], [href]").length, names: texts("#ranking .name"), badges: texts("#ranking .badge"),
      forwards: forward.getAttribute("d").split("M").length - 1,
      widths: panels.map((panel) => panel.querySelector(".idle").getBBox().width),
      seconds: data.results.map((result) => result.iteration_seconds),
      cuts: texts("#models small"), memory: texts("#memory text.limit"), links: all("#links tr").length,
    };
    const ticks = () => panels.map((panel) => panel.querySelector(".axis").textContent);
    answer.before = ticks();
    all("#zoom-in")[0].click();
    answer.after = ticks();
    return answer;)js");
  EXPECT_THAT(page["title"].get<std::string>(), HasSubstr(hostile));
  EXPECT_EQ(page["tip"], hostile);
  EXPECT_EQ(page["ran"], false);
  EXPECT_EQ(page["outside"], 0);
  EXPECT_THAT(strings(page["names"]), ElementsAre("pulse", "gpipe", "interleaved:chunks=8"));
  EXPECT_THAT(strings(page["badges"]), ElementsAre("fits", "fits", "infeasible"));
  EXPECT_EQ(page["forwards"], 2 * 4);
  EXPECT_NEAR(page["widths"][0].get<double>() / page["widths"][1].get<double>(),
              page["seconds"][0].get<double>() / page["seconds"][1].get<double>(), 1e-3);
  EXPECT_THAT(strings(page["cuts"]), ElementsAre(HasSubstr("0 of 1 skip"), HasSubstr("1 of 1 skip")));
  EXPECT_THAT(strings(page["memory"]), Contains(HasSubstr("capacity 2")));
  EXPECT_GT(page["links"], 0);
  EXPECT_NE(page["after"], page["before"]);
  EXPECT_EQ(page["after"][0], page["after"][1]);
}

TEST(Report, RanksInferenceByLatency) {
  const Json page = inspect_page(
      report_of(
          {"infer", "--workload", "sd15", "--platform", "rtx3090-2", "--steps", "8", "--strategies", "single,cfg"}),
      R"js(return {names: texts("#ranking .name"), columns: texts("#ranking th"), lanes: all("#timelines svg > text").length};)js");
  EXPECT_THAT(strings(page["names"]), ElementsAre("cfg", "single"));
  EXPECT_THAT(strings(page["columns"]), Contains("Latency"));
  EXPECT_EQ(page["lanes"], 2 + 1);
}

TEST(Report, ShowsRangesTiesAndTightVerdicts) {
  const Json page = inspect_page(
      report_of(split("compare --workload sd15 --gpu a100 --gpus-per-node 1 --strategies ddp,zero1:memory=15GiB", " ")),
      R"js(return {ranges: texts(".likely"), badges: texts(".badge"), ranks: texts("#ranking tbody tr:first-child td:first-child")};)js");
  EXPECT_THAT(strings(page["ranges"]), ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(HasSubstr("s to "))));
  EXPECT_THAT(strings(page["badges"]), ElementsAre("fits", "fits, tight"));
  EXPECT_THAT(strings(page["ranks"]), ElementsAre("1=", "1="));
}

TEST(Report, ListsEachAssumptionOnceAndNamesTheCluster) {
  const Json page = inspect_page(
      report_of({"compare", "--workload", "sd15", "--gpu", "a100", "--nodes", "2", "--strategies", "ddp,zero1"}),
      R"js(return {title: texts("h1")[0], assumptions: texts("#assumptions li")};)js");
  EXPECT_THAT(page["title"].get<std::string>(), HasSubstr("2 × 8 a100, 1 NIC of 100 Gb/s"));
  EXPECT_THAT(strings(page["assumptions"]), ElementsAre(HasSubstr("--encoders"), HasSubstr("--nic-rate")));
}

TEST(Report, ChartsAnAxisOfNicRates) {
  const sweep::Manifest sweep{.points = 2, .axes = {{"nic-rate", {{"100Gbps"}, {"1Gbps"}}}}};
  output::SweepData data(sweep);
  for (const int point : {0, 1}) {
    data.add({.coordinates = {point},
              .status = Status::ok,
              .label = "ddp",
              .assumptions = {hostile},
              .samples_per_second = 20 - 10 * point});
  }
  const Json page =
      inspect_page(output::sweep_report(data),
                   R"js(return {changes: texts(".changes li"), assumptions: texts("#assumptions li")};)js");
  EXPECT_THAT(strings(page["changes"]), ElementsAre(::testing::ContainsRegex("10.0.* at 1 Gb/s, 20.0.* at 100 Gb/s")));
  EXPECT_THAT(strings(page["assumptions"]), ElementsAre(hostile));
}

TEST(Report, MarksWhereTheWinnerOfASweepChanges) {
  // The rates are out of order and in two units. The fastest row does not fit, so it wins nothing.
  const sweep::Manifest sweep{.points = 9,
                              .name = hostile,
                              .axes = {{"strategy", {{"a"}, {"b"}, {hostile}}},
                                       {"link", {{"nic*=100Gbps"}, {"nic*=1Gbps"}, {"nic*=1.25GB/s"}}}}};
  using enum Status;
  const std::pair<Status, std::optional<double>> rates[] = {
      {ok, 30}, {ok, 10}, {ok, 20}, {ok, 50}, {ok, 1}, {ok, 15}, {out_of_memory, 99}, {infeasible, {}}, {failed, {}}};
  output::SweepData data(sweep);
  for (int point = 0; point < sweep.points; ++point) {
    data.add({.coordinates = sweep::point_coordinates(sweep.axes, point),
              .status = rates[point].first,
              .label = sweep.axes[0].values[point / 3].text,
              .reason = hostile,
              .samples_per_second = rates[point].second});
  }
  const Json page = inspect_page(output::sweep_report(data), R"js(
    return {changes: texts(".changes li"), marks: all("line.change").length, cells: texts(".heat-map td"),
            top: texts(".heat-map .top"), title: texts("h1")[0], images: all("img").length};)js");
  EXPECT_THAT(strings(page["changes"]),
              ElementsAre(HasSubstr("a wins at first"), HasSubstr("between 10 Gb/s and 100 Gb/s, to b")));
  EXPECT_EQ(page["marks"], 1);
  EXPECT_THAT(strings(page["cells"]),
              ElementsAre("10.0", "20.0", "30.0", "1.00", "15.0", "50.0", "infeasible", "failed", "does not fit"));
  EXPECT_THAT(strings(page["top"]), ElementsAre("50.0"));
  EXPECT_EQ(page["title"], hostile);
  EXPECT_EQ(page["images"], 0);
}

TEST(Report, MergedBarsKeepTheBusyTime) {
  TaskGraph graph{.workers = {Worker{}}};
  Timeline timeline{.makespan = 100'000};
  for (int i = 0; i < 1'000; ++i) {
    graph.tasks.push_back({.label = {Role::forward, 0, i}});
    timeline.spans.push_back({100L * i, 100L * i, 100L * i + 30});
  }
  const std::vector<output::Bar> bars = output::timeline_lanes(graph, timeline, {0}, 50).front().compute;
  Nanoseconds busy = 0;
  int tasks = 0;
  for (const output::Bar& bar : bars) {
    busy += bar.end - bar.start;
    tasks += bar.merged;
  }
  EXPECT_LE(bars.size(), 50U);
  EXPECT_EQ(busy, 30'000);
  EXPECT_EQ(tasks, 1'000);
}

TEST(Report, AThinnedCurveKeepsItsPeak) {
  std::vector<MemoryLevel> curve(1'000);
  for (int i = 0; i < 1'000; ++i) curve[i] = {.time = i, .total = i == 617 ? 50.0 : i % 7};
  const std::vector<MemoryLevel> thinned = output::thinned_curve(curve, 1'000, 20);
  EXPECT_LE(thinned.size(), 22U);
  EXPECT_THAT(thinned, Contains(::testing::Field(&MemoryLevel::total, 50)));
  EXPECT_TRUE(std::is_sorted(thinned.begin(), thinned.end(),
                             [](const MemoryLevel& a, const MemoryLevel& b) { return a.time < b.time; }));
}

}  // namespace
}  // namespace bubblesim::testing
