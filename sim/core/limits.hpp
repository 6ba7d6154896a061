#pragma once

#include <cstdint>

/// The largest inputs accepted. Each is checked before memory is spent on the input.
namespace bubblesim::inline core::limits {

constexpr std::int64_t file_bytes = std::int64_t{64} << 20;
constexpr int nesting = 64;                     ///< Levels of YAML, JSON or XML.
constexpr std::int64_t yaml_nodes = 5'000'000;  ///< With every alias expanded.
constexpr int layers = 20'000;
constexpr int edges = 100'000;
constexpr int gpus = 32'768;
constexpr int microbatches = 1'000'000;
constexpr int microbatch_size = 1'000'000;
constexpr std::int64_t tasks = 30'000'000;
constexpr int sweep_points = 1'000'000;
constexpr double simulated_seconds = 1e9;  ///< Times are 64-bit counts of nanoseconds.

}  // namespace bubblesim::inline core::limits
