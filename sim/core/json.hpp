#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace bubblesim::inline core {

/// Keeps its keys in the order written. Sources that use one include <nlohmann/json.hpp>.
using Json = nlohmann::ordered_json;

/// A whole number as an integer, so that a count of bytes prints without a decimal point; any other as it is.
Json json_number(double value);

/// JSON text, indented by `indent` or on one line if it is negative. Invalid UTF-8 is replaced.
std::string json_text(const Json& value, int indent = 2);

/// The same value as YAML. Strings that YAML would read as something else are quoted.
std::string yaml_text(const Json& value);

}  // namespace bubblesim::inline core
