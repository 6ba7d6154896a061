#pragma once

#include <string>
#include <vector>

#include "sim/core/yaml.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::workload {

/// Reads the entry of a trace's `layers` that follows those in `so_far`, but for `block` and `tied_to`.
Layer parse_trace_layer(const Yaml& entry, const Workload& so_far);

/// Reads an entry of a trace's `encoders`.
Encoder parse_trace_encoder(const Yaml& entry);

/// The value of an optional key of a map.
double trace_bytes(const Yaml& map, const std::string& key, double otherwise = 0);
bool trace_flag(const Yaml& map, const std::string& key, bool otherwise = false);
std::vector<Yaml> trace_list(const Yaml& map, const std::string& key);

/// The map's `precision_bits`; 16 if it has none.
int trace_precision_bits(const Yaml& map);

}  // namespace bubblesim::workload
