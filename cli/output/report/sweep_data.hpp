#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "study/result/assumptions.hpp"
#include "study/sweep/manifest.hpp"
#include "study/sweep/row.hpp"

namespace bubblesim::output {

/// Gathers what the page of a sweep draws. A row is a short list, and each distinct text stands once in `texts`. An
/// axis of link rates gets its `rates` in bytes per second.
class SweepData {
 public:
  /// `sweep` must outlive this.
  explicit SweepData(const sweep::Manifest& sweep);

  void add(const sweep::StoredResult& result);
  Json finish() &&;

 private:
  std::size_t text_index(const std::string& text);

  const sweep::Manifest& sweep_;
  bool with_sentences_;
  std::vector<sweep::StoredFigure> figures_;
  std::set<std::string> workloads_, platforms_;
  double tie_margin_ = least_tie_margin;
  DistinctAssumptions assumptions_;
  std::map<std::string, std::size_t> text_indexes_;
  std::vector<std::string> texts_;
  Json rows_ = Json::array();
};

}  // namespace bubblesim::output
