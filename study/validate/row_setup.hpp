#pragma once

#include <string>

#include "study/request/request.hpp"
#include "study/validate/run_table.hpp"

/// From the words of a table's row to what a user would ask for.
namespace bubblesim::validate {

/// The built-in profile that the `gpu` cell describes: "A100-SXM-40GB" is a100-40gb.
std::string row_profile(const RunRow& row);

/// The software stack that the `framework` or `engine` cell describes.
std::string row_stack(const RunRow& row);

/// The row's GPUs, wired as its `intra_node` or `link` and its `inter_node` cells say. A network's nominal rate is
/// scaled by the `network_efficiency` of `stack`, a name or a file.
platform::ClusterSpec row_cluster(const RunRow& row, const std::string& stack);

/// `--workload` and `--latent`, from the `model` and `resolution` cells.
void set_diffusion_model(const RunRow& row, Request& request);

/// An estimate of what the row's latency holds besides the denoising steps. It is 0 for CUDA graphs, whose runs are
/// taken to end at the latent.
double row_decode_seconds(const RunRow& row, const std::string& stack);

// The requests that describe a row, but for its platform (docs/validation.md). None reads a measured column. Each
// throws InputError for a row that it cannot express.
Request transformer_training_request(const RunRow& row);
Request diffusion_training_request(const RunRow& row);
Request image_request(const RunRow& row);

/// Whether a GPU starts its next iteration without waiting for the others.
bool runs_without_barrier(const RunRow& row);

}  // namespace bubblesim::validate
