#pragma once

#include <vector>

#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

/// Small workloads and platforms whose results can be worked out by hand.
namespace bubblesim::testing {

/// A layer and block per entry, with that measured forward time and a backward of twice that, split evenly.
Workload chain(const std::vector<double>& forward_seconds, double output_bytes = 0);

struct ToyUNet {
  int layers = 0;
  double forward_seconds = 0;
  double output_bytes = 0;
};

/// A chain of equal layers with a skip from layer i to layer `layers` - 1 - i, for every i in the first half.
Workload unet(const ToyUNet& shape);

struct ToyNode {
  double rate = 1e15;
  double latency = 0;  ///< Of any route.
  double memory_bytes = 1e15;
};

// These two run collectives on ideal rings, whose times have simple closed forms.

/// GPUs in one node, each behind a full-duplex link to a switch.
Platform switched(int gpus, const ToyNode& node = {});

struct ToyCluster {
  int nodes = 0;
  int gpus_per_node = 0;
  double nic_rate = 0;
  double inner_rate = 1e15;
};

/// Nodes with one NIC each, without latency.
Platform shared_nic(const ToyCluster& cluster);

}  // namespace bubblesim::testing
