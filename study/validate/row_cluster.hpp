#pragma once

#include <string>

#include "study/request/request.hpp"
#include "study/validate/run_table.hpp"

/// The hardware that the cells of a table's row describe. Every word of a cell must be known, or InputError is thrown.
namespace bubblesim::validate {

/// The built-in profile that the `gpu` cell names: "A100-SXM-40GB" is a100-40gb.
std::string row_profile(const RunRow& row);

/// Gives `request` a cluster of `gpus`, wired as the `intra_node` or `link` and the `inter_node` cells say. A network's
/// nominal rate is scaled by the `network_efficiency` of the request's stack.
void set_cluster(const RunRow& row, int gpus, Request& request);

}  // namespace bubblesim::validate
