#include "sim/models/parts/pipeline.hpp"

#include <filesystem>

#include "sim/core/files.hpp"

namespace bubblesim::models {
namespace {

constexpr int max_autoencoder_levels = 10;

/// Newer classes state the factor. In the others every level but the last halves the sides.
int spatial_compression(Config& autoencoder, int usual) {
  for (const char* key : {"scale_factor_spatial", "spatial_compression_ratio"}) {
    if (autoencoder.has(key)) return autoencoder.count(key, usual);
  }
  for (const char* key : {"block_out_channels", "encoder_block_out_channels", "dim_mult"}) {
    const std::size_t levels = autoencoder.sizes(key, {}).size();
    if (levels > max_autoencoder_levels) autoencoder.fail(key, "too many levels for an autoencoder; check the file");
    if (levels == 0) continue;
    // Wan's autoencoder may first fold patches of pixels into channels.
    return (1 << (levels - 1)) * (autoencoder.has("dim_mult") ? autoencoder.count("patch_size", 1) : 1);
  }
  return usual;
}

}  // namespace

std::optional<Config> pipeline_file(const Config& denoiser, const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path file = fs::absolute(denoiser.file(), ignored).lexically_normal();
  const std::string folder = file.parent_path().filename().string();
  if (file.filename() != "config.json" || (folder != "unet" && !folder.starts_with("transformer"))) return std::nullopt;
  const std::string other = (fs::path(denoiser.file()).parent_path() / ".." / path).lexically_normal().string();
  if (!fs::is_regular_file(other, ignored)) return std::nullopt;
  return Config(read_text(other), other);
}

std::optional<Compression> pipeline_compression(const Config& denoiser, const Compression& usual) {
  std::optional<Config> autoencoder = pipeline_file(denoiser, "vae/config.json");
  if (!autoencoder) autoencoder = pipeline_file(denoiser, "vqvae/config.json");
  if (!autoencoder) return std::nullopt;
  const char* time_key =
      autoencoder->has("scale_factor_temporal") ? "scale_factor_temporal" : "temporal_compression_ratio";
  return Compression{spatial_compression(*autoencoder, usual.space), autoencoder->count(time_key, usual.time)};
}

}  // namespace bubblesim::models
