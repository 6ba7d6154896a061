#include "sim/core/yaml.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/json.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

std::string yaml_error(const std::string& text) {
  return testing::input_error([&] {
    const Yaml top = Yaml::parse(text, "a.yaml");
    top.format(1);
    top.allow_keys({"format", "layers"});
  });
}

TEST(Yaml, ErrorsNameTheLineAndTheRemedy) {
  EXPECT_THAT(yaml_error("format: 1\nlayer: 2"), HasSubstr("a.yaml:2: unknown key 'layer' (did you mean 'layers'?)"));
  EXPECT_THAT(yaml_error("layers: 1\nlayers: 2"), HasSubstr("a.yaml:2: layers: repeats the key on line 1"));
  EXPECT_THAT(yaml_error("format: 2"), HasSubstr("upgrade"));
  EXPECT_THAT(yaml_error("layers: [1\nformat: 1"), HasSubstr("not valid YAML"));
  EXPECT_THAT(yaml_error("# nothing"), HasSubstr("empty"));
  EXPECT_THAT(yaml_error("layers: 1\n---\nlayers: 2"), HasSubstr("second YAML document"));
}

TEST(Yaml, RefusesDeepNestingAndAliasBombs) {
  EXPECT_THAT(yaml_error(std::string(1000, '[') + std::string(1000, ']')), HasSubstr("limit"));
  EXPECT_THAT(yaml_error("layers: &a [*a]"), HasSubstr("own anchor"));
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(yaml_error(bomb), HasSubstr("aliases expanded"));
}

TEST(Yaml, ReadsNoBreakSpacesAsSpacesOutsideValues) {
  const Yaml top = Yaml::parse(
      "name:\u00a0 a\u00a0b # it's\nlayers:\n\u00a0\u00a0-\u202f{x:\u00a01,\u00a0y: 'it''s:\u00a0'}\n", "a.yaml");
  EXPECT_EQ(top.at("name").text(), "a\u00a0b");
  const Yaml layer = top.at("layers").list().front();
  EXPECT_EQ(layer.at("x").text(), "1");
  EXPECT_EQ(layer.at("y").text(), "it's:\u00a0");
}

TEST(Yaml, ReadsEmojiAsJsonEscapesThem) {
  const Yaml top = Yaml::parse(R"({"a": "\ud83d\ude80 \"up\"", "b": "C:\\ud83d"})", "a.json");
  EXPECT_EQ(top.at("a").text(), "🚀 \"up\"");
  EXPECT_EQ(top.at("b").text(), R"(C:\ud83d)");
}

TEST(Yaml, RefusesAHugeListBeforeParsingIt) {
  // The parser would stop at the stray bracket, or else at its own count, which names aliases.
  std::string text = "]\nlayers: [0";
  for (int value = 0; value < 5'000'000; ++value) text += ",0";
  EXPECT_THAT(yaml_error(text + "]"), ::testing::EndsWith("a.yaml:2: over the limit of 5000000 values"));
}

TEST(Yaml, AppliesMergeKeys) {
  const Yaml top = Yaml::parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "");
  EXPECT_EQ(top.at("b").at("x").text(), "1");
  EXPECT_EQ(top.at("b").at("y").text(), "3");
}

TEST(Yaml, ReadsBackAnyTextThatWasWritten) {
  for (const char* name : {"null", "~", "", "a: b", "x, y", "編碼器 #1", "two\nlines", "*a", "1e3"}) {
    const Json value{{"list", Json::array({name})}};
    EXPECT_EQ(Yaml::parse(yaml_text(value), "").at("list").list().at(0).text(), name);
    EXPECT_EQ(Yaml::parse(json_text(value), "").at("list").list().at(0).text(), name);
  }
}

}  // namespace
}  // namespace bubblesim
