#pragma once

#include <optional>
#include <string>

#include "sim/core/error.hpp"

namespace bubblesim::output {

/// A finished sweep.
struct Merged {
  std::string json_path;
  std::string summary;            ///< For people.
  std::optional<int> best_point;  ///< Empty if none fits.
  std::string best_name;
};

/// Joins the rows in the folder `out`, and writes results.csv, results.json and report.html there. If rows are missing,
/// it writes nothing and says which shards lack them. Throws InputError if the folder has no rows, or those of several
/// studies.
Outcome<Merged> merge_sweep(const std::string& out);

}  // namespace bubblesim::output
