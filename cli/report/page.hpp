#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "sim/core/json.hpp"

namespace bubblesim {

/// One HTML file with its style, D3, `data` and the named `scripts` of cli/report/web, which draw the data.
/// No text in `data` can become markup.
std::string report_page(const Json& data, std::initializer_list<std::string_view> scripts);

}  // namespace bubblesim
