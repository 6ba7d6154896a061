#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::partition {

/// The first layer of each stage after the first; ascending.
using Cuts = std::vector<int>;

/// Stage s is on `devices[s]`. There is one cut fewer than stages.
std::vector<Stage> stages_from(const Cuts& cuts, const std::vector<int>& devices, int layers);

/// Stages that go round the devices `laps` times: 0 1 2 0 1 2.
std::vector<int> looped_placement(int devices, int laps);
/// Stages that run down and up the devices `waves` times: 0 1 2 2 1 0.
std::vector<int> wave_placement(int devices, int waves);

/// The layers at which a stage may start, from 0, and then the layer count. With `exportable`, only those at which
/// PyTorch can cut.
std::vector<int> cut_points(const Workload& workload, bool exportable);

/// Why `pieces` layers, or runs of layers that cannot be cut, do not make that many stages.
Infeasible too_few_layers(std::int64_t stages, int pieces);

}  // namespace bubblesim::partition
