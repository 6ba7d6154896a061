#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "sim/core/json.hpp"

namespace bubblesim {

/// Gathers what the page of a sweep draws. A row is a short list, and each distinct text stands once in `texts`. An
/// axis of link rates gets its `rates` in bytes per second.
class SweepData {
 public:
  /// `heading` is results.json without its results.
  SweepData(const Json& heading, std::size_t results);

  void add(const Json& result);
  Json finish() &&;

 private:
  std::size_t text_index(const std::string& text);

  std::string name_, command_;
  Json axes_;
  bool with_sentences_;
  std::vector<std::string> figures_;
  std::vector<std::map<std::string, std::size_t>> positions_;  ///< Per axis, of its values.
  std::set<std::string> workloads_, platforms_;
  std::map<std::string, std::size_t> text_indexes_;
  std::vector<std::string> texts_;
  Json rows_ = Json::array();
};

}  // namespace bubblesim
