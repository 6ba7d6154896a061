#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "study/sweep/stored_result.hpp"

namespace bubblesim::output {

/// Gathers the names of the scalar fields of a sweep's results.
class CsvFields {
 public:
  void add(const sweep::StoredResult& result);
  /// In the order of the results that fit, which have the most fields, and with the settings last.
  std::vector<std::string> names() const;

 private:
  struct Group {
    std::vector<std::string> names;
    std::unordered_set<std::string> seen;
  };
  Group fitting_, others_;
};

// The lines of a sweep's CSV: a column per axis, then one per field. Text that a spreadsheet would run as a formula
// starts with an apostrophe.
std::string csv_heading(const std::vector<sweep::Axis>& axes, const std::vector<std::string>& fields);
std::string csv_line(const std::vector<sweep::Axis>& axes, const std::vector<std::string>& fields,
                     const sweep::StoredResult& result);

}  // namespace bubblesim::output
