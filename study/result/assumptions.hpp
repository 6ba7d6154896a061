#pragma once

#include <string>
#include <vector>

#include "study/result/result.hpp"

namespace bubblesim::inline result {

/// Sentences on what was guessed or left out and could change this answer. They name no strategy, so that results
/// which rest on the same guess give the same sentence.
std::vector<std::string> assumptions_of(const Request& request, const Detail& detail);

/// Those of many results, each once and in order of appearance.
class DistinctAssumptions {
 public:
  void add(const std::vector<std::string>& sentences);
  /// If there are too many to read, the last says so.
  const std::vector<std::string>& sentences() const { return sentences_; }

 private:
  std::vector<std::string> sentences_;
};

std::vector<std::string> distinct_assumptions(const std::vector<Result>& results);

}  // namespace bubblesim::inline result
