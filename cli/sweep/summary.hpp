#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/core/json.hpp"

namespace bubblesim {

/// What a finished sweep tells people: the fastest rows, how many have each status, and the first reason for each.
class SweepSummary {
 public:
  void add(const Json& result);
  bool any_failed() const;
  /// `heading` is results.json without its results.
  std::string text(const Json& heading) const;

 private:
  struct Status {
    int rows = 0;
    int first_row = 0;  ///< From 1.
    std::string first_reason;
  };

  std::string fastest_text(const Json& heading) const;

  int rows_ = 0;
  std::map<std::string, Status, std::less<>> statuses_;
  std::vector<Json> fastest_;  ///< Best first.
};

}  // namespace bubblesim
