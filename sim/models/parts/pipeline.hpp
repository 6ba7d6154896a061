#pragma once

#include <optional>
#include <string>

#include "sim/models/config.hpp"

/// What a diffusers pipeline's folder says about the denoiser in it.
namespace bubblesim::models {

/// The file at `path` in the pipeline that holds `denoiser`, such as "vae/config.json". Empty if the config lies in no
/// pipeline's folder, or if there is no such file.
std::optional<Config> pipeline_file(const Config& denoiser, const std::string& path);

/// How many pixels of a side, and how many frames after the first, an autoencoder turns into one.
struct Compression {
  int space = 8;
  int time = 1;
};

/// That of the pipeline's own autoencoder, if its config is there. What that leaves open is as `usual`.
std::optional<Compression> pipeline_compression(const Config& denoiser, const Compression& usual);

}  // namespace bubblesim::models
