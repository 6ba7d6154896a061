#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/request/resources.hpp"
#include "study/result/result.hpp"
#include "study/sweep/study.hpp"

namespace bubblesim::sweep {

/// A point's result as JSON text. It stays text from the worker to results.json, so that the one process that joins
/// the rows parses little.
struct Row {
  int point = 0;
  Status status = Status::failed;
  std::string figures;  ///< An object on one line: every field but the tables.
  std::string tables;   ///< Likewise: the lists of objects, such as `links` and `devices`.
};

/// Throws InputError if the point's options contradict each other. Paths are taken from the working folder.
Result point_result(const Study& study, int point, Resources& resources);

/// Options that contradict each other give an infeasible row, and any other error a failed one.
Row answer_point(const Study& study, int point, Resources& resources);

Row failed_row(const Study& study, int point, const std::string& reason);

/// Its figures and tables as one object.
std::string result_text(const Row& row);

/// One line with a checksum, without its line end.
std::string encode_row(const Row& row);
/// Nothing if the line is torn or damaged.
std::optional<Row> decode_row(std::string_view line);

}  // namespace bubblesim::sweep
