#include "sim/models/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/models/config_tags.hpp"
#include "sim/models/request.hpp"

namespace bubblesim::models {
namespace {

constexpr std::size_t max_config_keys = 1000;

/// The value of a `--set` as YAML.
std::string change_as_yaml(std::string_view value) {
  if (value == "None") return "null";
  std::string text(value);
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  if (text.starts_with('{') || text.starts_with('"')) return text;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool exponent = i >= 2 && lowercase(text.substr(i - 1, 1)) == "e" && text[i - 2] >= '0' && text[i - 2] <= '9';
    if (text[i] == '+' && !exponent) text[i] = ',';
  }
  return text.starts_with('[') || text.find(',') == std::string::npos ? text : "[" + text + "]";
}

/// Python writes an emoji, as in the path of a checkpoint, as two escaped surrogates, which YAML refuses.
std::string without_surrogates(std::string text) {
  for (std::size_t at = text.find("\\u"); at != std::string::npos; at = text.find("\\u", at + 2)) {
    const std::string code = lowercase(std::string_view(text).substr(at + 2, 4));
    if (code.size() == 4 && code >= "d800" && code <= "dfff") text.replace(at + 2, 4, "fffd");
  }
  return text;
}

/// JSON is YAML, whose reader gives every value's line. Its advice for a syntax error would mislead.
Yaml parse_json_as_yaml(const std::string& text, const std::string& file) {
  try {
    return Yaml::parse(without_surrogates(text), file);
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::size_t advice = message.find("not valid YAML");
    const bool json = file.ends_with(".json") || trim(text).starts_with('{');
    if (advice == std::string::npos || !json) throw;
    throw InputError(message.substr(0, advice) +
                     "not valid JSON; check the commas, brackets and quotes up to here, and remove any comment");
  }
}

}  // namespace

Yaml parse_config(const std::string& text, const std::string& file) {
  Yaml root = parse_json_as_yaml(text, file);
  if (!root.is_map()) root.fail(R"(expected a model's config, which starts with '{' and holds "key": value pairs)");
  return root;
}

Config::Config(const std::string& text, const std::string& file) : file_(file) {
  const Yaml root = parse_config(text, file);
  const std::vector<Yaml> values = root.entries();
  if (values.size() > max_config_keys) {
    root.fail(fmt::format("over the limit of {} keys; give a model's config.json", max_config_keys));
  }
  for (const Yaml& value : values) {
    entries_[value.place().key] = {.value = root.find(value.place().key), .place = value.place(), .in_file = true};
  }
}

void Config::set(const std::string& change, const Place& place) {
  const std::size_t equals = change.find('=');
  const std::string key(trim(std::string_view(change).substr(0, equals)));
  const std::string_view value = equals == std::string::npos ? "" : trim(std::string_view(change).substr(equals + 1));
  if (key.empty() || value.empty()) {
    throw InputError(place, fmt::format("{} is not KEY=VALUE; write it like num_layers=12", in_quotes(change)));
  }
  Entry& entry = entries_[key];
  entry.place = {place.file, place.line, place.key + " " + key};
  try {
    entry.value = Yaml::parse("{value: " + change_as_yaml(value) + "}", "").find("value");
  } catch (const InputError&) {
    fail(key, fmt::format("cannot read {}; give a number, a word, null or a list such as [1,2,10]", in_quotes(value)));
  }
}

Place Config::place(const std::string& key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? Place{.file = file_, .key = key} : entry->second.place;
}

void Config::fail(const std::string& key, const std::string& message) const { throw InputError(place(key), message); }

void Config::refuse(const std::string& key, const std::string& word, std::vector<std::string> modelled) const {
  std::ranges::replace(modelled, std::string(), std::string("null"));
  fail(key, fmt::format("{} is not modelled; use {}, or describe the model in a trace", in_quotes(word),
                        join(modelled, " or ")));
}

std::optional<Yaml> Config::find(const std::string& key) {
  asked_.insert(key);
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? std::nullopt : entry->second.value;
}

std::string Config::scalar(const std::string& key, const Yaml& value) const {
  try {
    return value.text();
  } catch (const InputError&) {
    fail(key, "expected a single value here, not a list, a map or null");
  }
}

int Config::whole(const std::string& key, const Yaml& value, int least, int most) const {
  return static_cast<int>(parse_integer(scalar(key, value), least, most, place(key)));
}

bool Config::has(const std::string& key) { return find(key).has_value(); }
bool Config::is_null(const std::string& key) { return !has(key) && entries_.contains(key); }

bool Config::is_filled(const std::string& key) {
  const std::optional<Yaml> value = find(key);
  return value && !(value->is_map() ? value->entries() : value->one_or_list()).empty();
}

double Config::size(const std::string& key, std::optional<double> fallback) {
  if (const std::optional<Yaml> value = find(key)) return whole(key, *value, 1, max_model_dimension);
  if (!fallback) fail(key, "this model needs the key; add it");
  return *fallback;
}

int Config::count(const std::string& key, std::optional<int> fallback, int least) {
  if (const std::optional<Yaml> value = find(key)) return whole(key, *value, least, limits::layers);
  if (!fallback) fail(key, "this model needs the key; add it");
  return *fallback;
}

double Config::number(const std::string& key, double fallback, double least, double most) {
  const std::optional<Yaml> value = find(key);
  const double result = value ? parse_number(scalar(key, *value), place(key)) : fallback;
  if (result < least || result > most) fail(key, fmt::format("give a number from {} to {}", least, most));
  return result;
}

bool Config::flag(const std::string& key, bool fallback) {
  const std::optional<Yaml> value = find(key);
  return value ? parse_boolean(scalar(key, *value), place(key)) : fallback;
}

std::string Config::word(const std::string& key, const std::string& fallback) {
  const std::optional<Yaml> value = find(key);
  return value ? scalar(key, *value) : fallback;
}

std::string Config::one_of(const std::string& key, const std::vector<std::string>& modelled) {
  std::string result = word(key, modelled.front());
  if (std::ranges::find(modelled, result) == modelled.end()) refuse(key, result, modelled);
  return result;
}

std::vector<double> Config::sizes(const std::string& key, const std::vector<double>& fallback) {
  const std::optional<Yaml> value = find(key);
  if (!value) return fallback;
  std::vector<double> result;
  for (const Yaml& item : value->one_or_list()) result.push_back(whole(key, item, 1, max_model_dimension));
  if (result.empty()) fail(key, "the list is empty; give at least one number");
  return result;
}

std::vector<std::string> Config::words(const std::string& key, const std::vector<std::string>& fallback) {
  const std::optional<Yaml> value = find(key);
  if (!value) return fallback;
  std::vector<std::string> result;
  for (const Yaml& item : value->one_or_list()) result.push_back(scalar(key, item));
  return result;
}

std::vector<int> Config::indexes(const std::string& key) {
  std::vector<int> result;
  if (const std::optional<Yaml> value = find(key)) {
    for (const Yaml& item : value->one_or_list()) result.push_back(whole(key, item, 0, limits::layers));
  }
  return result;
}

std::vector<Yaml> Config::per_block(const std::string& key, std::size_t blocks) {
  const std::optional<Yaml> value = find(key);
  if (!value) return {};
  std::vector<Yaml> items = value->is_list() ? value->list() : std::vector(blocks, *value);
  if (items.size() != blocks) {
    fail(key, fmt::format("has {} values, but block_out_channels has {}; give one for each, or one number for all",
                          items.size(), blocks));
  }
  return items;
}

std::vector<double> Config::size_per_block(const std::string& key, std::size_t blocks,
                                           const std::vector<double>& fallback) {
  std::vector<double> result;
  for (const Yaml& item : per_block(key, blocks)) result.push_back(whole(key, item, 1, max_model_dimension));
  if (result.empty()) result = fallback.size() == 1 ? std::vector(blocks, fallback.front()) : fallback;
  if (result.size() != blocks) fail(key, fmt::format("the default does not suit {} blocks; add the key", blocks));
  return result;
}

std::vector<bool> Config::flag_per_block(const std::string& key, std::size_t blocks) {
  std::vector<bool> result;
  for (const Yaml& item : per_block(key, blocks)) result.push_back(parse_boolean(scalar(key, item), place(key)));
  result.resize(blocks);
  return result;
}

std::vector<std::vector<int>> Config::counts_per_block(const std::string& key, std::size_t blocks, int fallback) {
  std::vector<std::vector<int>> result;
  for (const Yaml& block : per_block(key, blocks)) {
    std::vector<int>& counts = result.emplace_back();
    for (const Yaml& item : block.one_or_list()) counts.push_back(whole(key, item, 0, limits::layers));
    if (counts.empty()) fail(key, "an inner list is empty; give at least one number");
  }
  result.resize(blocks, {fallback});
  return result;
}

void Config::ignore(std::initializer_list<const char*> keys) { ignored_.insert(keys.begin(), keys.end()); }

void Config::require_off(const std::string& key) {
  if (flag(key, false)) fail(key, "this is not modelled; set it to false, or describe the model in a trace");
}

std::vector<std::string> Config::reject_other_keys(std::string_view model_class) const {
  std::vector<std::string> tags;
  for (const auto& [key, entry] : entries_) {
    if (asked_.contains(key) || ignored_.contains(key)) continue;
    if (entry.in_file && (!entry.value || key.starts_with('_'))) continue;
    if (entry.in_file && is_tool_tag(key, entry.value->is_map() || entry.value->is_list() ? "" : entry.value->text())) {
      tags.push_back(key);
      continue;
    }
    std::string unknown = unknown_name(fmt::format("{} key", model_class), key, {asked_.begin(), asked_.end()});
    if (!entry.in_file) fail(key, unknown);
    // The nearest key is of use for a slip; the whole list of keys is not.
    unknown = unknown.substr(0, unknown.rfind("; use one of:"));
    fail(key, fmt::format("{}, which may change the graph; if it does not, remove it or add --set {}=null", unknown,
                          printable(key.substr(0, 80))));
  }
  return tags;
}

}  // namespace bubblesim::models
