#include "cli/validate/row_setup.hpp"

#include <algorithm>
#include <cctype>

#include "sim/core/presets.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

/// Assumed per GPU where a table does not give the network's rate: 200 Gb/s.
constexpr double unstated_nic_rate = 25e9;
constexpr int pixels_per_latent = 8;
/// Of the convolutions in the decoder of Stable Diffusion's autoencoder, whose shape the later models keep.
constexpr double decoder_flops_per_pixel = 9.3e6;

std::string letters_and_digits(const std::string& text) {
  std::string kept = lower(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept;
}

/// The first word that starts with a digit and is followed by a unit of rate: "one 100 Gbit/s port".
std::optional<double> rate_in(const RunRow& row, const std::string& column) {
  const std::vector<std::string> words = split(row.text(column), " ,()");
  const auto is_rate = [](const std::string& word) { return word.ends_with("/s") || lower(word).ends_with("bps"); };
  for (std::size_t w = 0; w < words.size(); ++w) {
    if (words[w].empty() || std::isdigit(static_cast<unsigned char>(words[w].front())) == 0) continue;
    if (is_rate(words[w])) return parse_rate(words[w], row.place(column));
    if (w + 1 < words.size() && is_rate(words[w + 1])) return parse_rate(words[w] + words[w + 1], row.place(column));
  }
  return std::nullopt;
}

GpuProfile stacked_profile(const RunRow& row, const std::string& stack) {
  GpuProfile profile = load_profile(row_profile(row)).profile;
  apply_stack(stack, row.place("framework"), profile);
  return profile;
}

/// The one or two sides of the `resolution` cell.
std::vector<std::int64_t> image_sides(const RunRow& row) {
  std::vector<std::int64_t> sides;
  for (const std::string& side : split(row.required("resolution"), "xX")) {
    sides.push_back(parse_integer(side, pixels_per_latent, 1 << 20, row.place("resolution")));
  }
  return sides;
}

std::optional<IntraNode> row_wiring(const RunRow& row) {
  const auto says = [&](const char* word) { return row.mentions("intra_node", word) || row.mentions("link", word); };
  if (says("cube")) return IntraNode::cube_mesh;
  if (says("bridge")) return IntraNode::nvlink_pairs;
  if (says("nvswitch")) return IntraNode::nvswitch;
  if (says("pcie") && !says("nvlink")) return IntraNode::pcie;
  return std::nullopt;
}

}  // namespace

std::string row_profile(const RunRow& row) {
  // The longest name all of whose words the cell has.
  const std::string described = letters_and_digits(row.required("gpu"));
  std::string best;
  for (const std::string& name : profile_names()) {
    const auto has = [&](const std::string& word) { return described.find(word) != std::string::npos; };
    if (name.size() > best.size() && std::ranges::all_of(split(name, "-"), has)) best = name;
  }
  if (best.empty()) throw InputError(row.place("gpu"), unknown_name("GPU", row.text("gpu"), profile_names()));
  return best;
}

std::string row_stack(const RunRow& row) {
  if (row.cells.contains("layers")) {
    if (row.mentions("framework", "deepspeed")) return "megatron-deepspeed";
    const std::vector<std::string> words = split(lower(row.text("framework")), " +,");
    const bool engine = std::ranges::count(words, "te") > 0 || row.mentions("framework", "engine");
    return engine ? "transformer-engine" : "megatron";
  }
  if (row.mentions("engine", "compile")) return "compile";
  if (row.mentions("engine", "graph")) return "cuda-graphs";
  return row.mentions("method", "xdit") ? "xdit" : "pytorch";
}

ClusterSpec row_cluster(const RunRow& row, const std::string& stack) {
  ClusterSpec cluster{.gpu = row_profile(row), .intra_node = row_wiring(row)};
  const int gpus = row.integer("gpus", 1);
  cluster.gpus_per_node = std::min(gpus, row.integer("gpus_per_node", cluster.gpus_per_node));
  cluster.nodes = (gpus - 1) / cluster.gpus_per_node + 1;

  const std::optional<double> stated = rate_in(row, "inter_node");
  const bool per_gpu = !stated || row.mentions("inter_node", "per gpu");
  const double node_rate = stated.value_or(unstated_nic_rate) * (per_gpu ? cluster.gpus_per_node : 1);
  // A node's rate comes from as many NICs of 200 Gb/s as it takes.
  cluster.nics = per_gpu
                     ? cluster.gpus_per_node
                     : static_cast<int>(std::clamp(node_rate / unstated_nic_rate, 1.0, 1.0 * cluster.gpus_per_node));
  cluster.nic_rate = stacked_profile(row, stack).network_efficiency * node_rate / *cluster.nics;
  return cluster;
}

void set_diffusion_model(const RunRow& row, Options& options) {
  static constexpr Named<std::string_view> presets[] = {{"sdxlrefiner", "sdxl-refiner"},
                                                        {"sdxl", "sdxl"},
                                                        {"sd1", "sd15"},
                                                        {"sd2", "sd21"},
                                                        {"sd35large", "sd35-large"},
                                                        {"sd35medium", "sd35-medium"},
                                                        {"sd3", "sd3"},
                                                        {"flux", "flux"},
                                                        {"pixart", "pixart"},
                                                        {"hunyuandit", "hunyuan-dit"},
                                                        {"uvith", "uvit-h"},
                                                        {"svd", "svd"}};
  std::string model = row.required("model");
  const std::string spelled = letters_and_digits(model);
  const auto preset = std::ranges::find_if(presets, [&](const auto& known) { return spelled.starts_with(known.name); });
  const bool exact = model.find('/') != std::string::npos || preset_text("workloads", model, ".json");
  if (!exact && preset != std::end(presets)) model = preset->value;
  options.set("workload", model, row.place("model"));

  if (row.text("resolution").empty()) return;
  std::vector<std::string> sides;
  for (const std::int64_t side : image_sides(row)) sides.push_back(std::to_string(side / pixels_per_latent));
  options.set("latent", join(sides, "x"), row.place("resolution"));
}

double row_decode_seconds(const RunRow& row, const std::string& stack) {
  if (row.text("resolution").empty() || row_stack(row) == "cuda-graphs") return 0;
  const std::vector<std::int64_t> sides = image_sides(row);
  const GpuProfile gpu = stacked_profile(row, stack);
  if (gpu.peak_flops == 0) return 0;
  return static_cast<double>(sides.front() * sides.back()) * decoder_flops_per_pixel /
         (gpu.peak_flops * gpu.decode_efficiency);
}

void copy_cell(const RunRow& row, const std::string& column, const std::string& option, Options& options) {
  if (!row.text(column).empty()) options.set(option, row.text(column), row.place(column));
}

}  // namespace bubblesim
