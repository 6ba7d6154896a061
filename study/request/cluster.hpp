#pragma once

#include <string>

#include "study/request/request.hpp"

/// A cluster that options describe, in place of a platform's file.
namespace bubblesim::inline request {

/// Whether the option is one of `cluster_options`.
bool describes_cluster(const std::string& option);
/// Whether any of them is given.
bool has_cluster_options(const Options& options);

/// Throws InputError if options of a cluster come with `--platform`, or without `--gpu`.
void check_platform_choice(const Request& request);

/// For a request whose `overrides` are about to be read. One that names a GPU takes the place of the shared platform,
/// and one that names a platform that of the shared cluster.
void drop_overridden_platform(Request& request, const Options& overrides);

/// Throws InputError if the cluster's options contradict each other.
platform::ClusterSpec requested_cluster(const Request& request);

/// Named by `cluster_name`. An error gives the place of the option that is at fault.
Platform cluster_platform(const Request& request);

/// As networks are sold: "25 Gb/s".
std::string bit_rate_text(double rate);

/// "2 × 8 h100, 1 NIC of 25 Gb/s", and then the other options that were given.
std::string cluster_name(const Request& request);

}  // namespace bubblesim::inline request
