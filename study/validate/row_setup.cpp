#include "study/validate/row_setup.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "sim/core/limits.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::validate {
namespace {

/// Assumed per GPU where a table does not give the network's rate: 200 Gb/s.
constexpr double unstated_nic_rate = 25e9;
/// Beyond this a cell is not searched, since std::regex recurses.
constexpr std::size_t longest_description = 500;
constexpr int pixels_per_latent = 8;
/// Of the convolutions in the decoder of Stable Diffusion's autoencoder, whose shape the later models keep.
constexpr double decoder_flops_per_pixel = 9.3e6;

std::string letters_and_digits(const std::string& text) {
  std::string kept = lowercase(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept;
}

/// The first rate in the cell, times a count before it: "one 100 Gbit/s port", "8 x 25GbE".
std::optional<double> rate_in(const RunRow& row, const std::string& column) {
  static const std::regex rate(R"((?:(\d{1,4}) ?(?:x|\*|×) ?)?(\d[\d.,]{0,20} ?[MGT]i?)(bE|bit|b|byte)?(/s|ps)?\b)",
                               std::regex::icase);
  const std::string text = row.text(column).substr(0, longest_description);
  std::smatch found;
  if (!std::regex_search(text, found, rate)) return std::nullopt;
  // Ethernet and InfiniBand are named by their bits: 25GbE, 200G.
  const std::string unit = lowercase(found.str(3));
  const std::string written =
      found.str(2) + (unit.empty() || unit == "be" ? "bit" : found.str(3)) + (found[4].matched ? found.str(4) : "/s");
  return (found[1].matched ? std::max(1, std::stoi(found.str(1))) : 1) * parse_rate(written, row.place(column));
}

GpuProfile stacked_profile(const RunRow& row, const std::string& stack) {
  GpuProfile profile = platform::load_profile(row_profile(row)).profile;
  platform::apply_stack(stack, row.place("framework"), profile);
  return profile;
}

/// The one or two sides of the `resolution` cell.
std::vector<int> image_sides(const RunRow& row) {
  const std::string cell = row.required("resolution");
  const Place place = row.place("resolution");
  std::vector<int> sides;
  for (const std::string& side : split(cell, "xX"))
    sides.push_back(
        static_cast<int>(parse_integer(side, pixels_per_latent, pixels_per_latent * max_latent_side, place)));
  if (sides.size() > 2) throw InputError(place, in_quotes(cell) + " is not a size; write it like 1024 or 768x1344");
  return sides;
}

std::optional<platform::IntraNode> row_wiring(const RunRow& row) {
  const auto says = [&](const char* word) { return row.mentions("intra_node", word) || row.mentions("link", word); };
  if (says("cube")) return platform::IntraNode::cube_mesh;
  if (says("bridge")) return platform::IntraNode::nvlink_pairs;
  if (says("nvswitch")) return platform::IntraNode::nvswitch;
  if (says("pcie") && !says("nvlink")) return platform::IntraNode::pcie;
  return std::nullopt;
}

/// Where a cell first has a word of a profile's name, however it is spaced.
std::optional<std::ptrdiff_t> word_position(const std::string& cell, const std::string& word) {
  const auto spaced = [](const std::string& text) { return std::regex_replace(text, std::regex("\\B"), "[ _-]?"); };
  // The last letter of another word starts no name: "NVIDIA 40 GB" has no A40.
  const std::string start = "(?:\\b" + word.substr(0, 1) + "[ _-]?|" + word.substr(0, 1) + ")";
  // An A1000 is no A100, an A10G no A10, and NVLink no NVL.
  const std::regex pattern(start + spaced(word.substr(1)) + R"((?!\d|g\b|ink))");
  std::smatch found;
  return std::regex_search(cell, found, pattern) ? std::optional(found.position()) : std::nullopt;
}

}  // namespace

std::string row_profile(const RunRow& row) {
  // Of the names all of whose words the cell has, the first in it, and of those the longest.
  const std::string described = lowercase(row.required("gpu")).substr(0, longest_description);
  const auto has = [&](const std::string& word) { return word_position(described, word).has_value(); };
  std::string best;
  std::ptrdiff_t best_position = std::ssize(described);
  for (const std::string& name : platform::profile_names()) {
    const std::vector<std::string> words = split(name, "-");
    const std::optional<std::ptrdiff_t> position = word_position(described, words.front());
    if (!position || !std::ranges::all_of(words, has)) continue;
    if (*position < best_position || (*position == best_position && name.size() > best.size())) {
      best = name;
      best_position = *position;
    }
  }
  if (best.empty()) throw InputError(row.place("gpu"), unknown_name("GPU", row.text("gpu"), platform::profile_names()));
  return best;
}

std::string row_stack(const RunRow& row) {
  if (row.cells.contains("layers")) {
    if (row.mentions("framework", "deepspeed")) return "megatron-deepspeed";
    const std::vector<std::string> words = split(lowercase(row.text("framework")), " +,");
    const bool engine = std::ranges::count(words, "te") > 0 || row.mentions("framework", "engine");
    return engine ? "transformer-engine" : "megatron";
  }
  if (row.mentions("engine", "compile") && !row.mentions("engine", "eager")) return "compile";
  if (row.mentions("engine", "graph")) return "cuda-graphs";
  return row.mentions("method", "xdit") ? "xdit" : "pytorch";
}

platform::ClusterSpec row_cluster(const RunRow& row, const std::string& stack) {
  platform::ClusterSpec cluster{.gpu = row_profile(row), .intra_node = row_wiring(row)};
  double degrees = 1;
  for (const char* column : {"tp", "pp", "dp"}) degrees *= row.integer(column, 1);
  const int gpus = row.integer("gpus", static_cast<int>(std::min<double>(degrees, limits::gpus)));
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

void set_diffusion_model(const RunRow& row, Request& request) {
  // By their letters and digits. Any other name is left to --workload, which refuses what it does not know.
  static constexpr Named<std::string_view> usual_names[] = {{"(sd|stablediffusion)xlrefiner(10)?", "sdxl-refiner"},
                                                            {"(sd|stablediffusion)xl(base)?(10)?", "sdxl"},
                                                            {"(sd|stablediffusion)v?1[1-5]?", "sd15"},
                                                            {"(sd|stablediffusion)v?2[01]?(base|v|768)?", "sd21"},
                                                            {"sd21?(4b6|46b)wide", "sd2-4.6b-wide"},
                                                            {"sd21?(4b6|46b)deep", "sd2-4.6b-deep"},
                                                            {"sd21?(4b6|46b)resnets", "sd2-4.6b-resnets"},
                                                            {"(sd|stablediffusion)35l(arge)?", "sd35-large"},
                                                            {"(sd|stablediffusion)35m(edium)?", "sd35-medium"},
                                                            {"(sd|stablediffusion)3(medium)?", "sd3"},
                                                            {"flux1?(dev|schnell)?", "flux"},
                                                            {"pixart(sigma|alpha)?", "pixart"},
                                                            {"hunyuandit(v1[012]?|15b)?", "hunyuan-dit"},
                                                            {"hunyuan(dit)?3b", "hunyuan-3b"},
                                                            {"uvith2?", "uvit-h"},
                                                            {"uvit(27b|2b7)", "uvit-2.7b"},
                                                            {"svd(xt)?", "svd"}};
  std::string model = row.required("model");
  const std::string spelled = letters_and_digits(model);
  const auto preset = std::ranges::find_if(
      usual_names, [&](const auto& known) { return std::regex_match(spelled, std::regex(std::string(known.name))); });
  const bool exact = model.find('/') != std::string::npos || preset_text("workloads", model, ".json");
  if (!exact && preset != std::end(usual_names)) model = preset->value;
  request.set(&WorkloadRequest::source, model, row.place("model"));

  if (row.text("resolution").empty()) return;
  const std::vector<int> sides = image_sides(row);
  const Latent latent{sides.front() / pixels_per_latent, sides.back() / pixels_per_latent};
  request.set(&WorkloadRequest::latent, latent, row.place("resolution"),
              sides.size() == 1 ? std::to_string(latent.height) : "");
}

double row_decode_seconds(const RunRow& row, const std::string& stack) {
  if (row.text("resolution").empty() || row_stack(row) == "cuda-graphs") return 0;
  const std::vector<int> sides = image_sides(row);
  const GpuProfile gpu = stacked_profile(row, stack);
  if (gpu.peak_flops == 0) return 0;
  return static_cast<double>(sides.front()) * sides.back() * decoder_flops_per_pixel /
         (gpu.peak_flops * gpu.decode_efficiency);
}

}  // namespace bubblesim::validate
