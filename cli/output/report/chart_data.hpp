#pragma once

#include <cstddef>

#include "study/result/result.hpp"

namespace bubblesim::output {

/// What the charts of one result draw: `lanes`, `memory`, `links`, `stages` and the counts that say what was left out.
/// It takes one of `shares` equal parts of what a page can hold. Times are nanoseconds.
Json chart_data(const Detail& detail, std::size_t shares);

/// The `layers`, with their forward times for `samples` on the result's first GPU, and the `skips`.
Json model_data(const Detail& detail, int samples);

}  // namespace bubblesim::output
