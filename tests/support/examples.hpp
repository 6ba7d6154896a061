#pragma once

#include <vector>

#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

/// Small workloads and platforms whose results can be worked out by hand.
namespace bubblesim::testing {

/// A layer and block per entry, with that measured forward time and a backward of twice that, split evenly.
Workload chain(const std::vector<double>& forward_seconds, double output_bytes = 0);

/// A chain of equal layers with a skip from layer i to layer `layers` - 1 - i, for every i in the first half.
Workload unet(int layers, double forward_seconds, double output_bytes);

/// GPUs in one node, each behind a full-duplex link of `rate` to a switch. Any route takes `latency`.
Platform switched(int gpus, double rate = 1e15, double latency = 0, double memory_bytes = 1e15);

/// `nodes` of `gpus` each, with links of `inner_rate` inside and one NIC of `nic_rate` per node, without latency.
Platform shared_nic(int nodes, int gpus, double nic_rate, double inner_rate = 1e15);

}  // namespace bubblesim::testing
