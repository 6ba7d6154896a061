#pragma once

#include <string>

#include "sim/core/json.hpp"
#include "study/result/result.hpp"

namespace bubblesim::inline result {

/// The result's fields, as `--json` prints them and a sweep stores them. A sweep's CSV has a column for each scalar.
Json result_json(const Result& result);
/// Each field's `name`, `type` and `meaning`, and the results that it is `of`.
Json field_reference();

Json search_counts_json(const tune::SearchCounts& counts);

/// The key of an option in a result's `settings`.
std::string settings_key(std::string option);

}  // namespace bubblesim::inline result
