#include "sim/platform/profile_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "sim/core/files.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/core/yaml.hpp"

namespace bubblesim::platform {
namespace {

constexpr std::string_view profile_folder = "platforms/gpus";
constexpr std::string_view stack_folder = "platforms/stacks";

/// A number of the profile, with the range that makes physical sense.
template <class Owner>
struct NumberKey {
  std::string_view name;
  double Owner::*field;
  double (*parse)(std::string_view, const Place&);
  double least;
  double most;
};

using ProfileKey = NumberKey<GpuProfile>;

const std::vector<ProfileKey> data_sheet_keys{
    {"speed", &GpuProfile::peak_flops, parse_flops, 1, 1e30},
    {"memory", &GpuProfile::memory_bytes, parse_bytes, 1, 1e30},
    {"memory_bandwidth", &GpuProfile::memory_bandwidth, parse_rate, 1, 1e30},
    {"fp32_share", &GpuProfile::fp32_share, parse_number, 0.001, 1},
    {"plain_fp32_share", &GpuProfile::plain_fp32_share, parse_number, 0.001, 1},
    {"fp8_share", &GpuProfile::fp8_share, parse_number, 0, 16},
};

const std::vector<ProfileKey> software_keys{
    {"matmul_efficiency", &GpuProfile::matmul_efficiency, parse_number, 0.001, 1},
    {"convolution_efficiency", &GpuProfile::convolution_efficiency, parse_number, 0.001, 1},
    {"attention_efficiency", &GpuProfile::attention_efficiency, parse_number, 0.001, 1},
    {"memory_efficiency", &GpuProfile::memory_efficiency, parse_number, 0.001, 1},
    {"kernel_time", &GpuProfile::kernel_seconds, parse_seconds, 0, 1},
    {"launch_time", &GpuProfile::launch_seconds, parse_seconds, 0, 1},
    {"idle_tiles", &GpuProfile::idle_tiles, parse_number, 0, 10'000},
    {"optimizer_passes", &GpuProfile::optimizer_passes, parse_number, 0, 100},
    {"backward_factor", &GpuProfile::backward_factor, parse_number, 0.1, 10},
    {"decode_efficiency", &GpuProfile::decode_efficiency, parse_number, 0.001, 1},
    {"network_efficiency", &GpuProfile::network_efficiency, parse_number, 0.001, 1},
};

const std::vector<NumberKey<CollectiveConstants>> collective_keys{
    {"launch_factor", &CollectiveConstants::launch_factor, parse_number, 0, 100},
    {"hop_factor", &CollectiveConstants::hop_factor, parse_number, 0, 100},
    {"ll_efficiency", &CollectiveConstants::ll_efficiency, parse_number, 0.001, 1},
    {"switch_efficiency", &CollectiveConstants::switch_efficiency, parse_number, 0, 1},
    {"ramp_time", &CollectiveConstants::ramp_seconds, parse_seconds, 0, 1},
    {"copy_rate", &CollectiveConstants::copy_rate, parse_rate, 1, 1e30},
    {"all_to_all_time", &CollectiveConstants::all_to_all_seconds, parse_seconds, 0, 1},
};

double within(const Yaml& value, double number, double least, double most) {
  if (number < least || number > most) {
    value.fail(fmt::format("{} is out of range; give a value from {} to {}", in_quotes(value.text()), least, most));
  }
  return number;
}

template <class Owner>
void read_numbers(const Yaml& map, const std::vector<NumberKey<Owner>>& keys, Owner& profile) {
  for (const NumberKey<Owner>& key : keys) {
    if (const auto value = map.find(std::string(key.name))) {
      profile.*key.field = within(*value, value->as(key.parse), key.least, key.most);
    }
  }
}

void read_collective_constants(const Yaml& map, CollectiveConstants& constants) {
  map.allow_keys(names_in(collective_keys));
  read_numbers(map, collective_keys, constants);
}

/// Those of the first of `types` that has been fitted.
CollectiveConstants fitted_collective_constants(const std::vector<std::string>& types) {
  static const Yaml fitted =
      Yaml::parse(std::string(preset_text("platforms", "collectives", ".yaml").value()), "collectives.yaml");
  CollectiveConstants constants;
  for (const std::string& type : types) {
    if (const auto entry = fitted.find(type)) {
      read_collective_constants(*entry, constants);
      break;
    }
  }
  return constants;
}

Yaml open_stack(const std::string& name_or_path, const Place& place) {
  const std::string name = lowercase(name_or_path);
  if (const auto text = preset_text(stack_folder, name, ".yaml")) return Yaml::parse(std::string(*text), name);
  if (name.find_first_of("/.") == std::string::npos) {
    throw InputError(place, unknown_name("software stack", name_or_path, stack_names()) + ", or a stack file's path");
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(name_or_path, ignored))
    return Yaml::parse(read_text(name_or_path), name_or_path);
  // A pipe can be read only once.
  static std::map<std::string, std::string> piped;
  if (!piped.contains(name_or_path)) piped.emplace(name_or_path, read_text(name_or_path));
  return Yaml::parse(piped.at(name_or_path), name_or_path);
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
  for (const ProfileKey& key : software_keys) known.emplace_back(key.name);
  known.insert(known.end(), {"format", "base", "description", "flops_per_byte", "links", "measured_as", "stack",
                             "collectives", "tf32"});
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
    result.flops_per_byte = within(*ratio, ratio->as(parse_number), 0.001, 1e6);
    result.profile.memory_bandwidth = 0;
  }
  if (const auto types = root.find("measured_as")) {
    result.profile.measured_as.clear();
    for (const Yaml& type : types->one_or_list()) result.profile.measured_as.push_back(type.text());
    result.profile.collectives = fitted_collective_constants(result.profile.measured_as);
  }
  if (const auto stack = root.find("stack")) {
    if (!preset_text(stack_folder, lowercase(stack->text()), ".yaml")) {
      stack->fail(unknown_name("software stack", stack->text(), stack_names()));
    }
    apply_stack(stack->text(), stack->place(), result.profile);
  }
  read_numbers(root, data_sheet_keys, result.profile);
  if (const auto has = root.find("tf32")) result.profile.tf32 = has->as(parse_boolean);
  read_numbers(root, software_keys, result.profile);
  if (const auto own = root.find("collectives")) read_collective_constants(*own, result.profile.collectives);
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

void apply_stack(const std::string& name_or_path, const Place& place, GpuProfile& profile) {
  const Yaml root = open_stack(name_or_path, place);
  root.format(1);
  root.allow_keys({"format", "description", "flags", "gpus"});
  const Yaml gpus = root.at("gpus");
  for (const Yaml& entry : gpus.entries()) {
    entry.allow_keys(names_in(software_keys));
    GpuProfile unused;
    read_numbers(entry, software_keys, unused);
  }
  std::vector<std::string> types = profile.measured_as;
  types.emplace_back("other");
  for (const std::string& type : types) {
    if (const auto entry = gpus.find(type)) return read_numbers(*entry, software_keys, profile);
  }
  gpus.fail(fmt::format("there are no constants for {}; add an entry named {}", in_quotes(profile.name),
                        join(types, " or ")));
}

std::optional<Yaml> stack_flags(const std::string& name_or_path) {
  std::error_code ignored;
  const bool exists =
      preset_text(stack_folder, lowercase(name_or_path), ".yaml") ||
      (name_or_path.find_first_of("/.") != std::string::npos && std::filesystem::exists(name_or_path, ignored));
  return exists ? open_stack(name_or_path, {}).find("flags") : std::nullopt;
}

std::vector<std::string> stack_names() { return preset_names(stack_folder, ".yaml"); }

std::vector<std::string> profile_names() {
  std::vector<std::string> names = preset_names(profile_folder, ".yaml");
  std::ranges::sort(names);
  return names;
}

}  // namespace bubblesim::platform
