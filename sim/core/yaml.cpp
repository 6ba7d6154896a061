#include "sim/core/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "sim/core/limits.hpp"
#include "sim/core/names.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/core/yaml_text.hpp"

namespace bubblesim::inline core {

struct Yaml::Node {
  enum class Kind { null, scalar, list, map } kind = Kind::null;
  int line = 0;
  std::string text;
  /// A list's items, or a map's keys and values in turn.
  std::vector<std::shared_ptr<const Node>> children;
  std::int64_t expanded_size = 1;
  int height = 0;
};

namespace {

using YamlNode = Yaml::Node;
using YamlPointer = std::shared_ptr<const YamlNode>;

/// Builds the tree from the parser's events, so that the limits apply while it grows.
class YamlBuilder final : public YAML::EventHandler {
 public:
  explicit YamlBuilder(std::string file) : file_(std::move(file)) {}
  YamlPointer root;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.line = mark.line + 1}, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add({.kind = YamlNode::Kind::scalar, .line = mark.line + 1, .text = value}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError({file_, mark.line + 1}, "an alias lies inside its own anchor; remove it");
    attach(found->second, found->second->expanded_size, mark.line + 1);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(YamlNode::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(YamlNode::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override {
    resolve_keys(open_.back().first);
    end();
  }

 private:
  void check_depth(int height, int line) const {
    if (static_cast<int>(open_.size()) + height <= limits::nesting) return;
    throw InputError({file_, line}, fmt::format("nested deeper than the limit of {} levels", limits::nesting));
  }

  void begin(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(1, mark.line + 1);
    open_.emplace_back(YamlNode{.kind = kind, .line = mark.line + 1, .height = 1}, anchor);
  }

  void end() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    add(std::move(node), anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    // Long text counts as several values, or aliases of it would escape the limit.
    const auto own_size = static_cast<std::int64_t>(node.text.size() / 64);
    node.expanded_size += own_size;
    const auto shared = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = shared;
    attach(shared, 1 + own_size, shared->line);
  }

  void attach(const YamlPointer& node, std::int64_t growth, int line) {
    check_depth(node->height, line);
    if ((size_ += growth) > limits::yaml_nodes) {
      throw InputError({file_, line},
                       fmt::format("over the limit of {} values with aliases expanded", limits::yaml_nodes));
    }
    if (open_.empty()) {
      root = node;
      return;
    }
    YamlNode& parent = open_.back().first;
    parent.children.push_back(node);
    parent.expanded_size += node->expanded_size;
    parent.height = std::max(parent.height, node->height + 1);
  }

  /// Refuses repeated keys and applies merge keys.
  void resolve_keys(YamlNode& map) const {
    std::map<std::string, int> lines;
    std::vector<YamlPointer> own;
    std::vector<YamlPointer> merged;
    for (std::size_t i = 0; i + 1 < map.children.size(); i += 2) {
      const YamlPointer& key = map.children[i];
      const YamlPointer& value = map.children[i + 1];
      if (key->kind != YamlNode::Kind::scalar) throw InputError({file_, key->line}, "a key must be plain text");
      if (const auto [first, fresh] = lines.emplace(key->text, key->line); !fresh) {
        throw InputError({file_, key->line, key->text},
                         fmt::format("repeats the key on line {}; keep one", first->second));
      }
      if (key->text == "<<") {
        merged = value->kind == YamlNode::Kind::list ? value->children : std::vector{value};
      } else {
        own.insert(own.end(), {key, value});
      }
    }
    for (const YamlPointer& source : merged) {
      if (source->kind != YamlNode::Kind::map) throw InputError({file_, source->line, "<<"}, "give a map to merge");
      for (std::size_t i = 0; i < source->children.size(); i += 2) {
        if (!lines.emplace(source->children[i]->text, 0).second) continue;
        own.insert(own.end(), {source->children[i], source->children[i + 1]});
      }
    }
    map.children = std::move(own);
  }

  std::string file_;
  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, YamlPointer> anchors_;
  std::int64_t size_ = 0;
};

}  // namespace

Yaml Yaml::parse(const std::string& text, const std::string& file) {
  std::istringstream stream(screened_yaml(text, file));
  YamlBuilder first(file);
  YamlBuilder second(file);
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(first)) parser.HandleNextDocument(second);
  } catch (const YAML::Exception& error) {
    throw InputError(
        {file, error.mark.line + 1},
        fmt::format("not valid YAML ({}); check the indentation (spaces, not tabs), brackets and quotes", error.msg));
  }
  if (second.root && second.root->kind != Node::Kind::null) {
    throw InputError({file, second.root->line}, "a second YAML document starts here; keep one per file");
  }
  if (!first.root || first.root->kind == Node::Kind::null) throw InputError({file}, "the file is empty");
  return {first.root, {file, first.root->line}};
}

bool Yaml::is_map() const { return node_->kind == Node::Kind::map; }
bool Yaml::is_list() const { return node_->kind == Node::Kind::list; }

void Yaml::expect_map() const {
  if (!is_map()) fail("expected keys with values here, written 'key: value'");
}

Yaml Yaml::entry(std::size_t index) const {
  const Node& key = *node_->children[index];
  return {node_->children[index + 1], {place_.file, key.line, key.text}};
}

void Yaml::allow_keys(const std::vector<std::string>& known) const {
  expect_map();
  for (std::size_t i = 0; i < node_->children.size(); i += 2) {
    const Node& key = *node_->children[i];
    if (std::ranges::find(known, key.text) == known.end()) {
      const bool rest_of_number = i > 0 && key.text.find_first_of("0123456789") == 0;
      throw InputError({place_.file, key.line},
                       rest_of_number ? fmt::format("unknown key {}; inside {{ }} a comma ends a value, so write "
                                                    "numbers with a decimal point and no thousands separator",
                                                    in_quotes(key.text))
                                      : unknown_name("key", key.text, known));
    }
  }
}

std::optional<Yaml> Yaml::find(const std::string& key) const {
  expect_map();
  for (std::size_t i = 0; i < node_->children.size(); i += 2) {
    if (node_->children[i]->text == key && node_->children[i + 1]->kind != Node::Kind::null) return entry(i);
  }
  return std::nullopt;
}

Yaml Yaml::at(const std::string& key) const {
  std::optional<Yaml> value = find(key);
  if (!value) fail(fmt::format("{} is missing; add it", in_quotes(key)));
  return *std::move(value);
}

std::vector<Yaml> Yaml::entries() const {
  expect_map();
  std::vector<Yaml> values;
  for (std::size_t i = 0; i < node_->children.size(); i += 2) values.push_back(entry(i));
  return values;
}

int Yaml::format(int newest) const {
  const std::optional<Yaml> value = find("format");
  const int version = value ? value->integer(1, 1'000'000) : 1;
  if (version > newest) {
    value->fail(
        fmt::format("format {} is newer than this bubblesim, which reads up to {}; upgrade it", version, newest));
  }
  return version;
}

std::vector<Yaml> Yaml::list() const {
  if (!is_list()) fail("expected a list here, written [a, b] or one '- item' a line");
  std::vector<Yaml> items;
  items.reserve(node_->children.size());
  for (const auto& item : node_->children) items.push_back({item, {place_.file, item->line, place_.key}});
  return items;
}

std::vector<Yaml> Yaml::one_or_list() const { return is_list() ? list() : std::vector{*this}; }

const std::string& Yaml::text() const {
  if (node_->kind == Node::Kind::null) fail("the value is missing; give one");
  if (node_->kind != Node::Kind::scalar) fail("expected a single value here, not a list or a map");
  return node_->text;
}

int Yaml::integer(int least, int most) const { return static_cast<int>(parse_integer(text(), least, most, place_)); }

}  // namespace bubblesim::inline core
