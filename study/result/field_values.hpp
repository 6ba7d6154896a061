#pragma once

#include <nlohmann/json.hpp>

#include "study/result/result.hpp"

/// The fields of a result that are more than one figure.
namespace bubblesim::inline result {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json settings_json(const Result& result);
Json range_json(const Result& result);
Json traffic_json(const Result& result);
Json critical_path_json(const Result& result);
Json algorithms_json(const Result& result);
Json links_json(const Result& result);
Json devices_json(const Result& result);
Json stages_json(const Result& result);
Json recomputation_json(const Result& result);
Json faster_network_json(const Result& result);

}  // namespace bubblesim::inline result
