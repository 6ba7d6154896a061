#include "sim/platform/profile_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>

#include "sim/core/files.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/core/yaml.hpp"

namespace bubblesim::platform {
namespace {

constexpr std::string_view profile_folder = "platforms/gpus";

/// Tensor cores that wait for nothing else reach this share of their peak. An estimate.
constexpr double best_efficiency = 0.95;

/// A number from the data sheet, with the range that makes physical sense.
struct DataSheetKey {
  std::string_view name;
  double GpuProfile::*field;
  double (*parse)(std::string_view, const Place&);
  double least;
  double most;
};

const std::vector<DataSheetKey> data_sheet_keys{
    {"speed", &GpuProfile::peak_flops, parse_flops, 1, 1e30},
    {"memory", &GpuProfile::memory_bytes, parse_bytes, 1, 1e30},
    {"memory_bandwidth", &GpuProfile::memory_bandwidth, parse_rate, 1, 1e30},
    {"fp32_share", &GpuProfile::fp32_share, parse_number, 0.001, 1},
    {"plain_fp32_share", &GpuProfile::plain_fp32_share, parse_number, 0.001, 1},
    {"fp8_share", &GpuProfile::fp8_share, parse_number, 0, 16},
};

std::vector<std::string> constant_names(bool of_collectives) {
  std::vector<std::string> names;
  for (const Constant& constant : constants()) {
    if ((constant.fitted_to == FittedTo::collectives) == of_collectives) names.emplace_back(constant.name);
  }
  return names;
}

Stack fitted_table(const std::string& name) {
  return parse_stack(std::string(preset_text("platforms", name, ".yaml").value()), name + ".yaml");
}

/// Those of the first of the profile's types that has been fitted.
void take_fitted_collectives(GpuProfile& profile) {
  static const Stack fitted = fitted_table("collectives");
  profile.collectives = {};
  if (const ConstantValues* entry = fitted.entry_for(profile.measured_as)) set_constants(*entry, profile);
}

/// With tensor cores at `share` of the measured chip's rate, all that held them back takes as long as it did there.
void take_fitted_kernels(const Yaml& type, double share, GpuProfile& profile) {
  static const Stack fitted = fitted_table("kernels");
  const ConstantValues* entry = fitted.entry_for({type.text()});
  if (entry == nullptr) {
    std::vector<std::string> known;
    for (const auto& measured : fitted.gpus) known.push_back(measured.first);
    type.fail(unknown_name("measured GPU", type.text(), known));
  }
  profile.kernels = {};
  set_constants(*entry, profile);
  KernelConstants& kernels = profile.kernels;
  if (share < 1) {
    for (double* efficiency : {&profile.matmul_efficiency, &kernels.fp8_efficiency, &profile.attention_efficiency})
      *efficiency = std::min(*efficiency / share, best_efficiency);
    for (double* loss : {&kernels.start_depth, &kernels.softmax_width, &kernels.start_keys}) *loss *= share;
    kernels.boost = 0;
  }
  profile.convolution_efficiency = profile.matmul_efficiency;
  profile.evidence.kernels = std::ranges::count(profile.measured_as, type.text()) > 0 && share == 1;
}

void read_gpu_links(const Yaml& map, GpuLinks& links) {
  map.allow_keys({"intra_node", "nvlinks", "nvlink_rate", "pcie_rate", "p2p", "c2c_rate"});
  if (const auto kind = map.find("intra_node")) {
    links.intra_node = row_named(intra_node_names, lowercase(kind->text()), "value", kind->place()).value;
  }
  if (const auto count = map.find("nvlinks")) links.nvlinks = count->integer(0, 1024);
  if (const auto rate = map.find("nvlink_rate")) links.nvlink_rate = rate->as(parse_rate);
  if (const auto rate = map.find("pcie_rate")) links.pcie_rate = rate->as(parse_rate);
  if (const auto rate = map.find("c2c_rate")) links.c2c_rate = rate->as(parse_rate);
  if (const auto direct = map.find("p2p")) links.p2p = direct->as(parse_boolean);
}

std::optional<ProfileFile> built_in_profile(const std::string& name) {
  std::string key = lowercase(name);
  std::erase(key, ' ');
  const auto text = preset_text(profile_folder, key, ".yaml");
  if (!text) return std::nullopt;
  return parse_profile(std::string(*text), key);
}

}  // namespace

GpuProfile ProfileFile::for_host(double peak_flops, double memory_bytes) const {
  GpuProfile result = profile;
  result.peak_flops = peak_flops;
  result.memory_bytes = memory_bytes;
  if (result.memory_bandwidth == 0) result.memory_bandwidth = peak_flops / flops_per_byte;
  return result;
}

ProfileFile parse_profile(const std::string& text, const std::string& file) {
  const Yaml root = Yaml::parse(text, file);
  root.format(1);
  std::vector<std::string> known = names_in(data_sheet_keys);
  std::ranges::move(constant_names(false), std::back_inserter(known));
  known.insert(known.end(), {"format", "base", "description", "flops_per_byte", "links", "measured_as", "stack",
                             "collectives", "tf32", "kernels_of", "tensor_core_share", "flash_attention"});
  root.allow_keys(known);

  ProfileFile result;
  if (const auto base = root.find("base")) {
    const auto found = built_in_profile(base->text());
    if (!found) base->fail(unknown_name("GPU profile", base->text(), profile_names()));
    result = *found;
  }
  result.profile.name = file;
  if (const auto description = root.find("description")) result.description = description->text();
  if (const auto ratio = root.find("flops_per_byte")) {
    if (root.find("memory_bandwidth")) ratio->fail("this contradicts memory_bandwidth; give only one of them");
    result.flops_per_byte = number_within(*ratio, 0.001, 1e6);
    result.profile.memory_bandwidth = 0;
  }
  if (const auto types = root.find("measured_as")) {
    result.profile.measured_as.clear();
    for (const Yaml& type : types->one_or_list()) result.profile.measured_as.push_back(type.text());
    take_fitted_collectives(result.profile);
  }
  if (result.profile.measured_as.empty()) result.profile.measured_as = {std::filesystem::path(file).stem().string()};
  const auto share = root.find("tensor_core_share");
  if (const auto type = root.find("kernels_of")) {
    take_fitted_kernels(*type, share ? number_within(*share, 0.01, 1) : 1, result.profile);
  } else if (share) {
    share->fail("this scales another GPU's kernels; name that GPU with kernels_of");
  }
  if (const auto stack = root.find("stack")) {
    if (std::ranges::count(stack_names(), lowercase(stack->text())) == 0) {
      stack->fail(unknown_name("software stack", stack->text(), stack_names()));
    }
    apply_stack(stack->text(), stack->place(), result.profile);
  }
  for (const auto& [name, field, parse, least, most] : data_sheet_keys) {
    if (const auto value = root.find(std::string(name)))
      result.profile.*field = within(value->as(parse), least, most, value->text(), value->place());
  }
  if (const auto has = root.find("tf32")) result.profile.tf32 = has->as(parse_boolean);
  if (const auto newest = root.find("flash_attention")) result.profile.kernels.newest_flash = newest->integer(0, 3);
  impose_constants(read_constants(root), result.profile);
  if (const auto own = root.find("collectives")) {
    own->allow_keys(constant_names(true));
    set_constants(read_constants(*own), result.profile);
  }
  if (const auto links = root.find("links")) read_gpu_links(*links, result.links);
  result.profile.c2c = result.links.c2c_rate > 0;
  result.profile.host_rate = result.profile.c2c ? result.links.c2c_rate : result.links.pcie_rate;
  if (result.profile.memory_bandwidth == 0 && result.flops_per_byte == 0) {
    root.fail("the profile has no memory bandwidth; add a line such as 'memory_bandwidth: 2000 GB/s' or 'base: a100'");
  }
  return result;
}

ProfileFile load_profile(const std::string& name_or_path, const Place& place, const std::string& folder) {
  if (auto built_in = built_in_profile(name_or_path)) return *built_in;
  const std::filesystem::path path = std::filesystem::path(folder) / name_or_path;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    if (name_or_path.find_first_of("/.") != std::string::npos) {
      throw InputError(place, fmt::format("there is no GPU profile file {}; check the path", in_quotes(path.string())));
    }
    throw InputError(place, unknown_name("GPU profile", name_or_path, profile_names()) + ", or a profile file's path");
  }
  ProfileFile result = parse_profile(read_text(path.string()), path.string());
  result.profile.name = name_or_path;
  return result;
}

std::vector<std::string> profile_names() {
  std::vector<std::string> names = preset_names(profile_folder, ".yaml");
  std::ranges::sort(names);
  return names;
}

}  // namespace bubblesim::platform
