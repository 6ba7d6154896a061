#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/names.hpp"
#include "sim/core/yaml.hpp"

namespace bubblesim::models {

/// The top map of a config. Throws InputError for anything else.
Yaml parse_config(const std::string& text, const std::string& file);

/// A Hugging Face config, which remembers the keys that were asked for, so that no other goes unnoticed.
/// A null counts as an absent key. Every getter throws InputError, with the value's place, for a value that is not what
/// was asked for, and for an absent key without a fallback.
///
/// Sizes are whole doubles from 1 to `max_model_dimension`, whose products cannot overflow. Counts are for loops, and
/// at most `limits::layers`.
class Config {
 public:
  Config(const std::string& text, const std::string& file);

  /// Applies KEY=VALUE. The value is JSON, or a bare word, or a list written 1,2,3 or 1+2+3.
  void set(const std::string& change, const Place& place);

  bool has(const std::string& key);
  /// Whether the key is there with a null, for the few keys where that differs from the default.
  bool is_null(const std::string& key);
  /// Whether the key holds anything but null or an empty list or map.
  bool is_filled(const std::string& key);

  double size(const std::string& key, std::optional<double> fallback = std::nullopt);
  int count(const std::string& key, std::optional<int> fallback, int least = 1);
  double number(const std::string& key, double fallback, double least, double most);
  bool flag(const std::string& key, bool fallback);
  std::string word(const std::string& key, const std::string& fallback = "");
  /// Refuses a word that is not `modelled`. The first of them is the default, and "" stands for null.
  std::string one_of(const std::string& key, const std::vector<std::string>& modelled);

  /// A list, or a lone value as a list of one.
  std::vector<double> sizes(const std::string& key, const std::vector<double>& fallback);
  std::vector<std::string> words(const std::string& key, const std::vector<std::string>& fallback);
  std::vector<int> indexes(const std::string& key);

  /// One value for each of `blocks`, from a list that long or a lone value.
  std::vector<double> size_per_block(const std::string& key, std::size_t blocks, const std::vector<double>& fallback);
  std::vector<bool> flag_per_block(const std::string& key, std::size_t blocks);
  /// The same, where each value is a count or a list of counts.
  std::vector<std::vector<int>> counts_per_block(const std::string& key, std::size_t blocks, int fallback);

  /// The row of `rows` that the key names, or the one named `fallback`.
  template <class Rows>
  auto choice(const std::string& key, const Rows& rows, const std::string& fallback) {
    return row_for(key, rows, word(key, fallback)).value;
  }
  template <class Rows>
  const auto& row_for(const std::string& key, const Rows& rows, const std::string& name) const {
    for (const auto& row : rows) {
      if (row.name == name) return row;
    }
    refuse(key, name, names_in(rows));
  }

  /// Keys that change no operation or size.
  void ignore(std::initializer_list<const char*> keys);
  /// Refuses a switch that is on.
  void require_off(const std::string& key);
  /// Refuses any key that was neither asked for nor ignored, except those that start with an underscore.
  /// A tool's tags are let through too, and returned.
  std::vector<std::string> reject_other_keys(std::string_view model_class) const;

  const std::string& file() const { return file_; }
  Place place(const std::string& key) const;
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;

 private:
  struct Entry {
    std::optional<Yaml> value;
    Place place;
    bool in_file = false;
  };

  std::optional<Yaml> find(const std::string& key);
  std::string scalar(const std::string& key, const Yaml& value) const;
  int whole(const std::string& key, const Yaml& value, int least, int most) const;
  std::vector<Yaml> per_block(const std::string& key, std::size_t blocks);
  [[noreturn]] void refuse(const std::string& key, const std::string& word, std::vector<std::string> modelled) const;

  std::string file_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> asked_, ignored_;
};

}  // namespace bubblesim::models
