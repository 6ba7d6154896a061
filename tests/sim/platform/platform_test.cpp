#include "sim/platform/platform.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/core/text.hpp"
#include "sim/engine/engine.hpp"
#include "sim/platform/profile_file.hpp"
#include "sim/platform/topology.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/property.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::input_error;

const std::string two_gpus = R"(<platform version="4.1">
<zone id="box" routing="Full">
<host id="a" speed="100Tf"><prop id="memory" value="24GiB"/></host>
<host id="b" speed="100Tf"><prop id="memory" value="24GiB"/></host>
<link id="wire" bandwidth="25GBps" latency="2us"/>
<route src="a" dst="b"><link_ctn id="wire"/></route>
</zone>
</platform>)";

std::string edited(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string in_zone(const std::string& routing, const std::string& body) {
  return R"(<platform><zone id="top" routing=")" + routing + R"("><prop id="memory" value="1GB"/>)" + body +
         "</zone></platform>";
}

std::string cluster_tag(const std::string& attributes) {
  return in_zone("Full", R"(<cluster id="c" prefix="g" speed="1Tf" bw="1GBps" lat="1us" )" + attributes + "/>");
}

std::string refusal(const std::string& xml) {
  return input_error([&] { parse_platform(xml, "p.xml"); });
}

TEST(PlatformXml, GivesGpusInFileOrderWithTheirTypes) {
  const Platform platform = parse_platform(in_zone("Floyd", R"(
      <cluster id="fast" prefix="z" radical="5, 1-2" speed="300Tf" bw="1GBps" lat="0" router_id="r0">
        <prop id="gpu" value="A100"/><prop id="memory" value="40 GiB"/></cluster>
      <cluster id="slow" prefix="a" suffix=".x" radical="0" speed="80Tf" bw="1GBps" lat="0" router_id="r1"/>
      <link id="l" bandwidth="1GBps"/>
      <zoneRoute src="fast" dst="slow" gw_src="r0" gw_dst="r1"><link_ctn id="l"/></zoneRoute>)"),
                                           "p.xml");
  std::vector<std::string> hosts;
  for (const Gpu& gpu : platform.gpus) hosts.push_back(gpu.host + "@" + platform.nodes[gpu.node]);
  EXPECT_THAT(hosts, ElementsAre("z5@fast", "z1@fast", "z2@fast", "a0.x@slow"));
  ASSERT_EQ(platform.types.size(), 2);
  EXPECT_EQ(platform.profile(0).name, "a100");
  EXPECT_EQ(platform.profile(0).peak_flops, 300e12);
  EXPECT_EQ(platform.profile(0).memory_bytes, 40 * 0x1p30);
  EXPECT_EQ(platform.profile(0).memory_bandwidth, 2e12);
  EXPECT_EQ(platform.profile(3).name, "generic");
  EXPECT_EQ(platform.profile(3).memory_bytes, 1e9);
  EXPECT_EQ(platform.profile(3).memory_bandwidth, 80e12 / 160);
  EXPECT_EQ(Engine(platform).route(0, 3).links.size(), 3);
}

TEST(PlatformXml, TakesHostsThatBypassRoutesJoinAsANode) {
  std::string body;
  for (const char* host : {"a", "b", "c"}) {
    body += fmt::format(R"(<host id="{0}" speed="1Tf"/><link id="{0}" bandwidth="1GBps"/>
                           <host_link id="{0}" up="{0}" down="{0}"/>)",
                        host);
  }
  body += R"(<bypassRoute src="b" dst="c"><link_ctn id="b"/></bypassRoute>)";
  const Platform platform = parse_platform(in_zone("Cluster", body), "p.xml");
  EXPECT_THAT(platform.nodes, ElementsAre("a", "b"));
  EXPECT_EQ(platform.gpus[2].node, 1);
}

TEST(PlatformXml, ReadsFilesAsPeopleSaveAndTypeThem) {
  std::string utf16 = "\xff\xfe";
  for (const char c : "<?xml version='1.0' encoding='UTF-16'?>" + two_gpus) utf16 += {c, '\0'};
  const std::string link = R"(<link id="wire" bandwidth="25GBps" latency="2us"/>)";
  for (const std::string& text :
       {two_gpus, "\ufeff\n<?xml version='1.0'?>" + edited(two_gpus, "\n", " \r\n\r\n"), utf16,
        edited(edited(two_gpus, "25GBps", " 200 Gb/s"), "2us", "2 µs"), edited(two_gpus, "100Tf", "100 TFLOP/s"),
        edited(two_gpus, "\"a\"", "\"计算 &amp; &quot;é&quot;\""),
        edited(edited(two_gpus, "zone", "AS"), "Full", "full"),
        edited(edited(two_gpus, link, ""), "</zone>", link + "</zone>"),
        edited(two_gpus, "speed=\"100Tf\"", "speed=\"1Tf,100Tf\" pstate=\"1\""),
        edited(two_gpus, "<zone", R"(<config><prop id="network/bandwidth-factor" value="0.5"/></config><zone)")}) {
    SCOPED_TRACE(text);
    Engine engine(parse_platform(text, "p.xml"));
    EXPECT_EQ(engine.platform().profile(0).peak_flops, 100e12);
    EXPECT_EQ(engine.route(1, 0).rate, 25e9);
    EXPECT_DOUBLE_EQ(engine.route(1, 0).latency, 2e-6);
    EXPECT_EQ(engine.platform().xml.find("config"), std::string::npos);
  }
  EXPECT_EQ(Engine(parse_platform(edited(two_gpus, "latency=\"2us\"", ""), "p.xml")).route(0, 1).latency, 0);
}

TEST(PlatformXml, IgnoresForeignPropsAndWarnsOfLikelySlips) {
  const std::string props = R"(<prop id="Mem" value="64"/><prop id="rack" value="1"/><prop id="rack" value="2"/>)";
  const Platform platform = parse_platform(edited(two_gpus, "</host>", props + "</host>"), "p.xml");
  EXPECT_EQ(platform.profile(0).memory_bytes, 24 * 0x1p30);
  EXPECT_THAT(platform.notes,
              ::testing::ElementsAre("p.xml:3: the prop 'Mem' is ignored; the one that counts is 'memory'"));
}

TEST(PlatformXml, KeepsElementsOnTheirLines) {
  EXPECT_THAT(split(parse_platform(two_gpus, "p.xml").xml, "\n")[4], HasSubstr("<link id=\"wire\""));
}

TEST(PlatformXml, NamesTheLineAndKeyOfEachFault) {
  struct Fault {
    std::string from, to, message;
  };
  const std::vector<Fault> faults{
      {"25GBps", "0GBps", "p.xml:5: <link> bandwidth: the rate '0GBps' is zero"},
      {"25GBps", "-1GBps", "p.xml:5: <link> bandwidth: '-1GBps' is negative"},
      {"25GBps", "NaN", "p.xml:5: <link> bandwidth: 'NaN' is not a finite number"},
      {"25GBps", "10gbps", "p.xml:5: <link> bandwidth: does '10gbps' mean bits or bytes?"},
      {"100Tf", "0f", "p.xml:3: <host> speed: the speed is zero"},
      {"100Tf", "1,5Tf", "p.xml:3: <host> speed: the comma"},
      {" latency", "\nlatancy", "p.xml:6: <link>: unknown attribute 'latancy' (did you mean 'latency'?)"},
      {"latency=", "id=", "p.xml:5: id: this attribute is repeated"},
      {"<link ", "<lnk ", "p.xml:5: <zone>: unknown element 'lnk' (did you mean 'link'?)"},
      {"<link ", "link ", "p.xml:5: stray text"},
      {"</route>", "", "p.xml:7: malformed XML"},
      {"Full", "Ful", "p.xml:2: <zone> routing: unknown value 'Ful' (did you mean 'Full'?)"},
      {"Full", "Vivaldi", "p.xml:2: <zone> routing: routing by coordinates is not simulated"},
      {"Full", "Cluster", "p.xml:6: <route>: this zone's routing takes no routes"},
      {"latency=\"2us\"", "sharing_policy=\"WIFI\"", "p.xml:5: <link> sharing_policy: Wi-Fi"},
      {"latency=\"2us\"", "state_file=\"x\"", "p.xml:5: <link> state_file: rates and states that change"},
      {"latency=\"2us\"", "sharing_policy=\"SPLITDUPLEX\"", "p.xml:6: <link_ctn> direction: 'wire' is SPLITDUPLEX"},
      {"\"wire\"/>", R"("wire" direction="UP"/>)", "p.xml:6: <link_ctn> direction: 'wire' has no directions"},
      {"\"wire\"/>", "\"wyre\"/>", "p.xml:6: <link_ctn> id: unknown link 'wyre' (did you mean 'wire'?)"},
      {"<link_ctn id=\"wire\"/>", "", "p.xml:6: <route>: this route has no links"},
      {"id=\"b\"", "id=\"a\"", "p.xml:4: <host> id: the name 'a' is already used on line 3"},
      {"id=\"b\"", R"(id="b" core="8")", "p.xml:4: <host> core: a host is one GPU"},
      {"dst=\"b\"", "dst=\"c\"", "p.xml:6: <route> dst: unknown host, router or zone 'c'"},
      {"dst=\"b\"", "dst=\"a\"", "p.xml:2: <zone> box: no route from 'b' to 'a'; add a <route>"},
      {"</zone>", R"(<link id="wire" bandwidth="1"/></zone>)", "p.xml:7: <link> id: the link 'wire' is already"},
      {"</zone>", R"(<route src="b" dst="a"><link_ctn id="wire"/></route></zone>)",
       "p.xml:7: <route>: there is already"},
      {"</zone>", R"(<include file="x.xml"/></zone>)", "p.xml:7: <include>: other files are not read"},
      {"</zone>", R"(</zone><zone id="z" routing="Full"/>)", "p.xml:7: <zone>: no route can reach a second"},
      {"\"memory\"", "\"memroy\"", "p.xml:3: <host>: 'a' has no memory"},
      {"24GiB", "lots", "p.xml:3: <prop> memory: 'lots' is not a finite number"},
      {"</host>", R"(<prop id="gpu" value="a11"/></host>)", "p.xml:3: <prop> gpu: unknown GPU profile 'a11'"},
      {"</zone>", R"(<zone id="z" routing="Full"/></zone>)", "p.xml:3: <host>: this cannot stand beside a <zone>"},
      {"4.1", "5", "p.xml:1: <platform> version: this format is too new"},
  };
  for (const Fault& fault : faults)
    EXPECT_THAT(refusal(edited(two_gpus, fault.from, fault.to)), HasSubstr(fault.message));
  EXPECT_THAT(refusal(""), HasSubstr("no XML element"));
  EXPECT_THAT(refusal("<platform/>"), HasSubstr("no <zone>"));
  EXPECT_THAT(refusal(in_zone("Full", "")), HasSubstr("no GPUs"));
  EXPECT_THAT(refusal(in_zone("Cluster", R"(<host id="a" speed="1"/><host id="b" speed="1"/>)")),
              HasSubstr("add a <host_link>"));
}

TEST(PlatformXml, RefusesWhatWouldTakeSimGridTooLong) {
  EXPECT_THAT(refusal(cluster_tag(R"(radical="0-999999999")")), HasSubstr("limit of 32768 GPUs"));
  EXPECT_THAT(refusal(cluster_tag(R"(radical="0-3" topology="FAT_TREE" topo_parameters="1;4;30000;30000")")),
              HasSubstr("limit of 1000000 links"));
  std::string routers;
  for (int i = 0; i < 3000; ++i) routers += fmt::format(R"(<router id="r{}"/>)", i);
  EXPECT_THAT(refusal(in_zone("Floyd", routers)), HasSubstr("3000 members pass the limit"));
  std::string nested;
  for (int i = 0; i < 100; ++i) nested.insert(0, "<zone>").append("</zone>");
  EXPECT_THAT(refusal(nested), HasSubstr("nested beyond the limit"));
}

TEST(PlatformXml, ChecksTheShapesOfClusters) {
  for (const char* shape : {R"("TORUS" topo_parameters="4, 2")", R"("FAT_TREE" topo_parameters="2;4,2;1,2;1,1")",
                            R"("DRAGONFLY" topo_parameters="2,1;1,1;2,1;2")"}) {
    Engine engine(parse_platform(cluster_tag(std::string(R"(radical="0-7" topology=)") + shape), "p.xml"));
    EXPECT_EQ(engine.route(0, 7).rate, 1e9) << shape;
    EXPECT_THAT(refusal(cluster_tag(std::string(R"(radical="0-6" topology=)") + shape)), HasSubstr("room for 8 hosts"));
  }
  EXPECT_THAT(refusal(cluster_tag(R"(radical="7-0")")), HasSubstr("runs backwards"));
  EXPECT_THAT(refusal(cluster_tag(R"(radical="0,0")")), HasSubstr("'g0' is already used"));
  EXPECT_THAT(refusal(cluster_tag(R"(radical="0-1" bb_lat="1us")")), HasSubstr("the backbone has no rate"));

  Engine fat(parse_platform(cluster_tag(R"(radical="0-1" sharing_policy="FATPIPE" bb_bw="2GBps")"), "p.xml"));
  std::vector<bool> shared;
  for (const int link : fat.route(0, 1).links) shared.push_back(fat.links()[link].shared);
  EXPECT_THAT(shared, ElementsAre(false, true, false));
}

/// Three zones of two GPUs and a router, with some of the one-way routes inside and between them.
std::string draw_zones() {
  const std::string over_link = R"( symmetrical="NO"><link_ctn id="l"/>)";
  std::string body = R"(<link id="l" bandwidth="1GBps"/>)";
  for (int zone = 0; zone < 3; ++zone) {
    body += fmt::format(R"(<zone id="z{0}" routing="Floyd"><host id="p{0}0" speed="1"/><host id="p{0}1" speed="1"/>
                           <router id="p{0}2"/><route src="p{0}0" dst="p{0}1"{1}</route>)",
                        zone, over_link);
    for (const char* ends : {"10", "02", "20", "12", "21"}) {
      if (!testing::one_in(2)) continue;
      body += fmt::format(R"(<route src="p{0}{1}" dst="p{0}{2}"{3}</route>)", zone, ends[0], ends[1], over_link);
    }
    body += "</zone>";
  }
  for (const char* ends : {"01", "10", "02", "20", "12", "21"}) {
    if (testing::draw(0, 2) == 0) continue;
    const int from_gateway = testing::draw(0, 2);
    const int to_gateway = testing::draw(0, 2);
    body += fmt::format(R"(<zoneRoute src="z{0}" dst="z{1}" gw_src="p{0}{2}" gw_dst="p{1}{3}"{4}</zoneRoute>)", ends[0],
                        ends[1], from_gateway, to_gateway, over_link);
  }
  return in_zone("Floyd", body);
}

TEST(PlatformRoutes, ExistExactlyWhereSimGridFindsThem) {
  std::array<int, 2> seen{};
  testing::for_all({.cases = 12}, [&] {
    const Platform checked = parse_platform(draw_zones(), "p.xml");
    Platform unchecked = checked;
    unchecked.topology = nullptr;
    Engine engine(unchecked);
    for (int pair = 0; pair < 36; ++pair) {
      const int from = pair / 6;
      const int to = pair % 6;
      if (from == to) continue;
      const bool found = input_error([&] { engine.route(from, to); }) == "no error";
      EXPECT_EQ(platform::has_route(*checked.topology, from, to), found) << checked.xml << from << " to " << to;
      ++seen[found ? 1 : 0];
    }
  });
  EXPECT_GT(seen[0], 50);
  EXPECT_GT(seen[1], 50);
}

TEST(GpuProfiles, MayBeAFileBesideThePlatform) {
  const testing::Scratch scratch;
  scratch.write("my gpu.yaml", "base: a100\nmemory: 60 GiB\nmatmul_efficiency: 0.25\nlaunch_time: 3 us\n");
  const std::string xml = edited(two_gpus, R"(id="memory" value="24GiB")", R"(id="gpu" value="my gpu.yaml")");
  const GpuProfile profile = load_platform(scratch.write("p.xml", xml)).profile(1);
  EXPECT_EQ(profile.name, "my gpu.yaml");
  EXPECT_EQ(profile.peak_flops, 100e12);
  EXPECT_EQ(profile.memory_bytes, 60 * 0x1p30);
  EXPECT_EQ(profile.memory_bandwidth, 2e12);
  EXPECT_EQ(profile.matmul_efficiency, 0.25);
  EXPECT_EQ(profile.launch_seconds, 3e-6);
}

TEST(GpuProfiles, RefuseFiguresWithoutPhysicalSense) {
  const auto error = [](const std::string& text) {
    return input_error([&] { platform::parse_profile(text, "g.yaml"); });
  };
  EXPECT_THAT(error("base: a100\nmatmul_efficiency: 70"),
              HasSubstr("g.yaml:2: matmul_efficiency: '70' is out of range"));
  EXPECT_THAT(error("base: a100\nsped: 1Tf"), HasSubstr("did you mean 'speed'?"));
  EXPECT_THAT(error("speed: 1Tf"), HasSubstr("no memory bandwidth"));
  for (const std::string& name : platform::profile_names())
    EXPECT_GT(platform::load_profile(name).for_host(1e12, 1e9).memory_bandwidth, 0);
}

}  // namespace
}  // namespace bubblesim
