#pragma once

#include <optional>
#include <string>

#include "sim/platform/generator.hpp"
#include "sim/platform/link_kinds.hpp"

namespace bubblesim::importer {

using platform::LinkKind;

/// A cluster while it is being imported. Its `spec` holds what flags and logs have given so far.
struct ClusterDraft {
  platform::ClusterSpec spec;  ///< Its `nodes` counts hosts, and its `intra_rate` is that of one NVLink.
  platform::GpuLinks links;
  platform::Wiring host;
  int nvlink_hosts = 1;  ///< How many hosts share their NVSwitches, and so make one node.

  std::optional<double>& given_rate(LinkKind kind) { return spec.*row_of(kind).rate; }
  /// As given, or else as estimated.
  double rate(LinkKind kind) const;
  /// The most NVLinks between two GPUs of a host.
  int widest_nvlink() const;
  /// Of that many hosts, rounded up to whole nodes.
  std::string xml(int hosts) const;
};

}  // namespace bubblesim::importer
