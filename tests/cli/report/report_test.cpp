#include <gmock/gmock.h>

#include <boost/algorithm/string/erase.hpp>
#include <nlohmann/json.hpp>

#include "cli/output/report/lanes.hpp"
#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "sim/metrics/memory.hpp"
#include "tests/cli/report/browser.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string hostile = "</script><img src=x onerror='window.ran=1'><!--{code}&amp;";

std::string report_of(std::vector<std::string> arguments) {
  const Scratch scratch;
  arguments.insert(arguments.end(), {"--report", scratch.path("report.html")});
  program_json(arguments);
  return read_text(scratch.path("report.html"));
}

std::string report_of_study(const std::string& study) {
  const Scratch scratch;
  program_json({"sweep", scratch.write("study.yaml", study), "--out", scratch.path("out")});
  return read_text(scratch.path("out/report.html"));
}

std::vector<std::string> strings(const Json& list) { return list; }

/// What a mail's preview has: no script runs.
std::string without_scripts(const std::string& html) { return html.substr(0, html.find("<script")); }

const std::string slow_comparison =
    "compare --workload sd15 --gpu a100 --nodes 2 --gpus-per-node 1 --nic-rate 1Gbps --microbatches 4 --samples 1M "
    "--price 2 --strategies pulse,1f1b:skips=stack";
const std::string priced_grid = R"(workload: tiny-unet
gpu: a100
nodes: 2
gpus-per-node: 1
samples: 1M
price: 2
grid: {strategy: [1f1b, pulse], nic-rate: [1Gbps, 10Gbps, 100Gbps]}
)";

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
    press(all("#models svg")[0], "ArrowRight");
    const panels = all("#timelines svg");
    return {
      title: texts("h1")[0], tip: texts("#tip div")[0], ran: "ran" in window,
      outside: all("[src], [href]").length, names: texts("#ranking td.name"), badges: texts("#ranking .badge"),
      forwards: panels[1].querySelector("[data-role=forward]").getAttribute("d").split("M").length - 1,
      widths: panels.map((panel) => panel.querySelector(".idle").getBBox().width),
      seconds: data.results.map((result) => result.makespan),
      cuts: texts("#models small"), memory: texts("#memory text.limit"), links: all("#links .load").length,
    };)js");
  EXPECT_THAT(page["title"].get<std::string>(), HasSubstr(hostile));
  EXPECT_EQ(page["tip"], hostile);
  EXPECT_EQ(page["ran"], false);
  EXPECT_EQ(page["outside"], 0);
  EXPECT_THAT(strings(page["names"]), ElementsAre("pulse", "gpipe", "interleaved:chunks=8"));
  EXPECT_THAT(strings(page["badges"]), ElementsAre("yes", "yes", "infeasible"));
  EXPECT_EQ(page["forwards"], 2 * 4);
  EXPECT_NEAR(page["widths"][0].get<double>() / page["widths"][1].get<double>(),
              page["seconds"][0].get<double>() / page["seconds"][1].get<double>(), 1e-3);
  EXPECT_THAT(strings(page["cuts"]), ElementsAre(HasSubstr("0 of 1 skip"), HasSubstr("1 of 1 skip")));
  EXPECT_THAT(strings(page["memory"]), Contains(HasSubstr("capacity 2")));
  EXPECT_GT(page["links"], 0);
}

TEST(Report, SaysWithoutAScriptAllThatTheTerminalSaysOfItsRanking) {
  for (const std::string command :
       {"tune --workload sd15 --gpu a100 --nodes 2 --global-batch 32 --auto-tries 0 --effort 0.02 --lora 8 --latent 32",
        "compare --workload sd15 --gpu a100 --gpus-per-node 1 --strategies ddp,zero1:memory=15GiB --lora 8 --latent "
        "32"}) {
    const std::string page = without_scripts(report_of(split(command, " ")));
    for (const std::string& line : split(unwrapped(program(split(command, " ")).out), "\n")) {
      if (line.ends_with('.') && !line.starts_with("ddp: ") && !line.starts_with("zero1:")) {
        EXPECT_THAT(page, HasSubstr(line.substr(line.starts_with("- ") ? 2 : 0)));
      }
    }
    EXPECT_THAT(page, HasSubstr("<dt>lora</dt><dd>8</dd>"));
    EXPECT_THAT(page, HasSubstr("<code>bubblesim run --workload sd15 --latent 32 --lora 8 "));
    EXPECT_THAT(page, HasSubstr(">1=</td>"));
  }
}

TEST(Report, GivesThePeakAndTheLimitOfOneGpuAndLanesThatDiffer) {
  const Scratch scratch;
  const std::string platform = scratch.write("mixed.xml", R"(<platform version="4.1"><zone id="z" routing="Full">
    <host id="gpu-cluster-frankfurt-rack-17-node-01-large" speed="1Tf"><prop id="memory" value="80GiB"/></host>
    <host id="gpu-cluster-frankfurt-rack-17-node-02-small" speed="1Tf"><prop id="memory" value="10GiB"/></host>
    <link id="l" bandwidth="1GBps"/><route src="gpu-cluster-frankfurt-rack-17-node-01-large"
      dst="gpu-cluster-frankfurt-rack-17-node-02-small"><link_ctn id="l"/></route></zone></platform>)");
  const std::string trace = scratch.write(
      "trace.yaml",
      "layers: [{name: a, forward_time: 1ms, saved_bytes: 40GiB}, {name: b, forward_time: 1ms, saved_bytes: 4GiB}]");
  const Json page = inspect_page(
      report_of({"run", "--workload", trace, "--platform", platform, "--microbatches", "1", "--reserve", "10%"}),
      R"js(return {card: texts(".card").at(-1), memory: texts("#memory small")[0], lanes: texts("text.lane"), cuts: texts("#models .inside")};)js");
  EXPECT_THAT(page["card"].get<std::string>(), HasSubstr("small4.00 GiBof 9.00 GiB usable, with 5.00 GiB to spare"));
  EXPECT_EQ(page["memory"], "peak 4.00 GiB of 9.00 GiB usable, 5.00 GiB to spare");
  EXPECT_THAT(strings(page["lanes"]),
              ElementsAre(::testing::MatchesRegex("GPU 0 .*large"), ::testing::MatchesRegex("GPU 1 .*small")));
  EXPECT_THAT(strings(page["cuts"]), ElementsAre("GPU 0", "GPU 1"));
}

TEST(Report, MarksTheStepsThatChangeTheImage) {
  const std::string flags = "workload: sd15\nplatform: rtx3090-2\nsteps: 8\nstrategies: [single, asyncdiff]\n";
  const Json page = inspect_page(
      report_of(split("infer --workload sd15 --platform rtx3090-2 --steps 8 --strategies single,asyncdiff", " ")),
      R"js(return {steps: texts("[data-label='approx. steps']"), scopes: texts("#timelines small"),
                   marked: all("[data-role='approximate step']").map((path) => path.getAttribute("d").split("M").length - 1)};)js");
  EXPECT_THAT(strings(page["steps"]), ElementsAre("3–7", "none"));
  EXPECT_THAT(strings(page["scopes"]), ElementsAre(HasSubstr("steps 3–7 are approximate"), Not(HasSubstr("approx"))));
  EXPECT_EQ(page["marked"], Json::array({2 * 5}));
  EXPECT_THAT(without_scripts(report_of_study(flags)),
              ::testing::AllOf(HasSubstr(">3–7<"), HasSubstr("change the image")));
}

TEST(Report, TellsBubbleFromWaitingAndFollowsTheKeyboard) {
  const Json results = program_json(split(slow_comparison, " ")).at("results");
  const Json page = inspect_page(report_of(split(slow_comparison, " ")), R"js(
    const [winner] = all("#timelines svg");
    const bars = (group) => winner.querySelector(`.${group} [data-role=forward]`)?.getAttribute("d").split("M").length - 1;
    const ticks = () => all("#timelines .axis").map((axis) => axis.textContent);
    const answer = {waiting: data.results.map(({lanes}) => d3.mean(lanes, (lane) => d3.sum(lane.waiting, (bar) => bar[1])) / 1e9),
                    legend: texts("#timelines .key text"), unreachable: all("svg:not([tabindex])").length};
    const field = all("#timelines input")[0];
    field.value = 2;
    field.dispatchEvent(new Event("input"));
    answer.highlighted = [bars("bright"), bars("dimmed")];
    field.value = "";
    field.dispatchEvent(new Event("input"));
    answer.whole = ticks();
    for (const _ of [1, 2, 3]) all("#zoom-in")[0].click();
    answer.zoomed = ticks();
    answer.work = winner.querySelectorAll(".bright path").length;
    press(winner, "ArrowRight");
    answer.panned = winner.querySelector(".tick").getAttribute("transform");
    press(winner, "ArrowLeft");
    answer.back = winner.querySelector(".tick").getAttribute("transform");
    press(winner, "0");
    answer.reset = ticks();
    return answer;)js");
  for (const int row : {0, 1})
    EXPECT_NEAR(page["waiting"][row], results[row].at("exposed_communication_seconds"), 1e-6);
  EXPECT_THAT(strings(page["legend"]), ::testing::IsSupersetOf({"bubble", "waiting for a link"}));
  EXPECT_EQ(page["highlighted"], Json({4, 4 * 3}));
  EXPECT_NE(page["zoomed"], page["whole"]);
  EXPECT_EQ(page["zoomed"][0], page["zoomed"][1]);
  EXPECT_GT(page["work"], 0);
  EXPECT_NE(page["panned"], page["back"]);
  EXPECT_EQ(page["reset"], page["whole"]);
  EXPECT_EQ(page["unreachable"], 0);
}

TEST(Report, ReadsOnAPhoneInTheDarkAndSavesEveryChart) {
  const std::string outside = R"js(
    const outside = (svg) => [...svg.querySelectorAll("text")].filter((text) => {
      const [box, frame] = [text.getBoundingClientRect(), svg.getBoundingClientRect()];
      return text.textContent && (box.left < frame.left - 2 || box.right > frame.right + 2 || box.top < frame.top - 2 || box.bottom > frame.bottom + 2);
    }).map((text) => text.textContent);)js";
  for (const std::string& html : {report_of(split(slow_comparison, " ")), report_of_study(priced_grid)}) {
    const Json page = inspect_page(html, outside + R"js(
      const charts = all("figure > svg");
      let saved;
      HTMLAnchorElement.prototype.click = function () { saved = decodeURIComponent(this.href.split(",")[1]); };
      all("figure > button")[1].click();
      return {width: document.documentElement.scrollWidth, scrolled: all(".scroll").filter((n) => n.scrollWidth > n.clientWidth).length,
              scales: charts.map((svg) => svg.getScreenCTM().a), titles: charts.map((svg) => svg.querySelectorAll(".axis-title").length),
              cut: charts.flatMap(outside), paper: getComputedStyle(all("section")[0]).backgroundColor, saved};)js",
                                   {.width = 390, .dark = true});
    EXPECT_EQ(page["width"], 390);
    EXPECT_EQ(page["scrolled"], 0);
    EXPECT_THAT(page["scales"].get<std::vector<double>>(), Each(::testing::DoubleNear(1, 0.01)));
    EXPECT_THAT(page["titles"].get<std::vector<int>>(), Each(2));
    EXPECT_EQ(page["cut"], Json::array());
    EXPECT_EQ(page["paper"], "rgb(24, 31, 43)");

    const Json chart = inspect_svg(page["saved"], outside + R"js(
      return {cut: outside(document.documentElement), legend: texts(".key text"), ink: getComputedStyle(all(".axis-title")[0]).fill,
              lost: all("[fill^=url]").filter((node) => !document.querySelector(node.getAttribute("fill").slice(4, -1))).length};)js",
                                   {.dark = true});
    EXPECT_EQ(chart["cut"], Json::array());
    EXPECT_GE(chart["legend"].size(), 2U);
    EXPECT_EQ(chart["ink"], "rgb(27, 36, 51)");
    EXPECT_EQ(chart["lost"], 0);
  }
}

TEST(Report, PrintsEveryRowWithItsLastColumnAndItsCommand) {
  const std::string paper = boost::erase_all_copy(
      join(split(printed_text(report_of_study(
                     "workload: tiny-unet\nplatform: rtx3090-2\nsamples: 1M\nprice: 2\n"
                     "grid: {strategy: [gpipe, 1f1b], microbatch-size: [1, 2, 3, 4], microbatches: [5, 6, 7]}")),
                 "\n"),
           ""),
      " ");
  const auto count = [&](const std::string& text) {
    return (paper.size() - boost::erase_all_copy(paper, text).size()) / text.size();
  };
  EXPECT_EQ(count("bubblesim_torch"), 24U);
  EXPECT_EQ(count("bubblesimrun--workload"), 24U);
  EXPECT_EQ(count("thebestcell"), 1U);
}

TEST(Report, ShowsARunOnceUnderTheDegreesThatItHad) {
  const Json page = inspect_page(
      report_of_study("name: \"" + hostile +
                      "\"\nworkload: sd15\nplatform: v100-2x8\nglobal-batch: 64\nlink: nic*=50Gbps\n"
                      "strategy: ddp\ngrid: {pp: [2, 4, 8], chunks: [2, 3]}"),
      R"js(return {answer: texts("#answer strong")[0], pp: texts("[data-label=pp]"), chunks: texts("[data-label=chunks]"),
                   inputs: texts("#inputs dd"), title: texts("h1")[0], images: all("img").length};)js");
  EXPECT_THAT(page["answer"].get<std::string>(), HasSubstr("pp 1"));
  EXPECT_THAT(strings(page["pp"]), ElementsAre("1"));
  EXPECT_THAT(strings(page["chunks"]), ElementsAre("2 | 3"));
  EXPECT_THAT(strings(page["inputs"]), Contains("nic*=50Gbps"));
  EXPECT_EQ(page["title"], hostile);
  EXPECT_EQ(page["images"], 0);
}

TEST(Report, DrawsThePlatformsOwnRateAndWhereTheWinnerChanges) {
  // The rates are out of order and in two units.
  const Json page = inspect_page(
      report_of_study(R"(workload: sd15
platform: v100-2x8
global-batch: 64
pp: 8
grid:
  strategy: [ddp, "pulse:effort=0.02", "interleaved:chunks=900"]
  link: ["nic*=50GB/s", "nic*=1Gbps", default]
)"),
      R"js(return {changes: texts(".changes li"), marks: all("line.change").length, rates: texts("#bandwidth .axis")[0],
                   dots: all("#bandwidth circle").length, cells: texts("#heat-map .value"), premiums: texts(".premiums")[0]};)js");
  EXPECT_THAT(strings(page["changes"]), ElementsAre(HasSubstr("pulse:effort=0.02 wins at first"), HasSubstr("to ddp")));
  EXPECT_EQ(page["marks"], 1);
  EXPECT_EQ(page["rates"], "180400");
  EXPECT_EQ(page["dots"], 2 * 3);
  EXPECT_THAT(strings(page["cells"]), Contains("infeasible").Times(3));
  EXPECT_THAT(page["premiums"].get<std::string>(), HasSubstr("% from 1 Gb/s to 80 Gb/s"));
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
