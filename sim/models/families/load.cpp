#include "sim/models/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/files.hpp"
#include "sim/core/names.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/text.hpp"
#include "sim/core/yaml.hpp"
#include "sim/models/config_tags.hpp"
#include "sim/models/encoders/encoders.hpp"
#include "sim/models/families/families.hpp"
#include "sim/models/precision.hpp"
#include "sim/models/traces/what_if.hpp"
#include "sim/workload/trace.hpp"

namespace bubblesim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view workload_folder = "workloads";

/// "sdxl" for sdxl.json, sdxl/config.json and sdxl/unet/config.json.
std::string model_name(const std::string& file) {
  fs::path path = fs::path(file).lexically_normal();
  if (path.filename() != "config.json") return path.stem().string();
  path = path.parent_path();
  if ((path.filename() == "unet" || path.filename() == "transformer") && path.has_parent_path()) {
    path = path.parent_path();
  }
  return path.filename().empty() || path.filename() == ".." ? "config" : path.filename().string();
}

Outcome<Workload> build_named(const std::string& text, const std::string& file, const std::string& name,
                              const WorkloadRequest& given) {
  models::Config config(text, file);
  for (const std::string& change : given.sets) config.set(change, given.place_of("set"));
  const WorkloadRequest request = models::with_config_quantisation(config, given);
  Outcome<Workload> workload = models::build_model(config, request);
  if (!workload) return workload;
  workload->name = name;
  models::set_parameter_bytes(request, *workload);
  models::set_attention_kernel(request, *workload);
  models::add_encoders(config, request, *workload);
  return workload;
}

/// The config of the model in a folder: the denoiser's, if the folder is a pipeline.
std::string config_in(const fs::path& folder, const Place& place) {
  for (const char* candidate : {"unet/config.json", "transformer/config.json", "config.json"}) {
    std::error_code ignored;
    if (fs::exists(folder / candidate, ignored)) return (folder / candidate).string();
  }
  throw InputError(place, fmt::format("the folder {} has no config.json, unet/config.json or transformer/config.json; "
                                      "give a model's folder or a file",
                                      in_quotes(folder.string())));
}

bool is_config(const std::string& text, const std::string& file) {
  const auto mentions = [&](std::string_view key) { return text.find(key) != std::string::npos; };
  // A long trace is not parsed twice.
  const bool json = lowercase(fs::path(file).extension().string()) == ".json";
  if (!json && !mentions("_class_name") && !mentions("architectures") && !mentions("model_type")) return false;
  const Yaml root = models::parse_config(text, file);
  const std::optional<Yaml> layers = root.find("layers");
  return !layers || !layers->is_list();
}

[[noreturn]] void unknown_source(const WorkloadRequest& request) {
  if (request.source.find('/') != std::string::npos || request.source.ends_with(".json") ||
      request.source.ends_with(".yaml") || request.source.ends_with(".yml")) {
    throw InputError(request.place, fmt::format("no such file or folder: '{}'; check the path (models are not "
                                                "downloaded), or run 'bubblesim workload' for the presets",
                                                printable(request.source)));
  }
  throw InputError(request.place, unknown_name("workload", request.source, names_in(workload_presets())));
}

}  // namespace

Outcome<Workload> build_workload(const std::string& config_text, const WorkloadRequest& request) {
  return build_named(config_text, request.source, model_name(request.source), request);
}

Outcome<Workload> load_workload(const WorkloadRequest& request) {
  const std::string& source = request.source;
  if (const auto text = preset_text(workload_folder, source, ".json")) {
    return build_named(std::string(*text), source, source, request);
  }
  if (const auto text = preset_text(workload_folder, source, ".yaml")) {
    return models::adapt_trace(workload::parse_trace(std::string(*text), source), request);
  }

  std::error_code ignored;
  if (!fs::exists(source, ignored)) unknown_source(request);
  std::string file = source;
  if (fs::is_directory(source, ignored)) {
    file = config_in(source, request.place);
  } else if (fs::path(source).filename() == "model_index.json") {
    file = config_in(fs::path(source).parent_path(), request.place);
  }
  const std::string text = read_text(file);
  if (is_config(text, file)) return build_named(text, file, model_name(file), request);
  return models::adapt_trace(workload::parse_trace(text, file), request);
}

bool names_a_trace(const std::string& source) {
  if (preset_text(workload_folder, source, ".json")) return false;
  if (preset_text(workload_folder, source, ".yaml")) return true;
  std::error_code ignored;
  if (fs::is_directory(source, ignored)) return false;
  if (!fs::is_regular_file(source, ignored)) return true;
  try {
    return !is_config(read_text(source), source);
  } catch (const InputError&) {
    return false;  // It is refused when it is loaded.
  }
}

std::vector<std::string> workload_warnings(const Workload& workload) {
  std::vector<std::string> warnings = workload.assumptions;
  std::erase_if(warnings, [](const std::string& sentence) { return !models::is_ignored_tag_sentence(sentence); });
  return warnings;
}

std::vector<WorkloadPreset> workload_presets() {
  std::vector<WorkloadPreset> presets;
  for (const std::string& name : preset_names(workload_folder, ".json")) {
    const std::string text(preset_text(workload_folder, name, ".json").value_or(""));
    presets.push_back({name, Yaml::parse(text, name).at("_description").text()});
  }
  std::ranges::sort(presets, [](const auto& a, const auto& b) { return a.name < b.name; });
  for (const std::string& name : preset_names(workload_folder, ".yaml")) {
    presets.push_back({name, "An example of a trace"});
  }
  return presets;
}

}  // namespace bubblesim
