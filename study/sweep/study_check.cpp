#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>
#include <sstream>

#include "planners/inference/strategies.hpp"
#include "planners/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/core/units.hpp"
#include "sim/core/yaml.hpp"
#include "sim/models/load.hpp"
#include "sim/plan/plan_file.hpp"
#include "sim/plan/schedule_csv.hpp"
#include "sim/platform/profile_file.hpp"
#include "study/request/groups.hpp"
#include "study/request/stack_flags.hpp"
#include "study/sweep/cluster_check.hpp"
#include "study/sweep/study.hpp"

namespace bubblesim::sweep {
namespace {

namespace fs = std::filesystem;

bool listed_in(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

/// The path from the working folder. A bare word that is no file stays as it is, to be taken for a misspelt preset.
std::string located(const Study& study, const Given& given) {
  const fs::path path = fs::path(study.folder) / given.text;
  std::error_code ignored;
  if (fs::exists(path, ignored)) return path.string();
  const bool has_presets = !find_option(question_options(study.question), given.name)->presets().empty();
  if (has_presets && given.text.find_first_of("/.") == std::string::npos && !fs::exists(given.text, ignored))
    return given.text;
  throw InputError(given.place,
                   fmt::format("there is no file '{}'; a study's paths start from its own folder", path.string()));
}

void collect_values(const Study& study, const Options& options, std::vector<Given>& into) {
  const bool inferring = study.question == Question::infer;
  const bool tuned = !inferring && options.text("strategy") == tuned_strategy;
  for (const Given& given : options) {
    into.push_back(given);
    if (!names_strategies(given.name) || (given.name == "strategy" && tuned)) continue;
    const std::vector<Variant> variants =
        parse_variants(given.text, given.place,
                       inferring ? names_in(inference::planning::inference_strategies()) : names_in(strategies()),
                       question_options(study.question));
    if (variants.size() > 1 && !tuned && study.question != Question::tune && &options != &study.fixed)
      throw InputError(given.place, "a row has one strategy; make each an item of the axis");
    for (const Variant& variant : variants) collect_values(study, variant.overrides, into);
  }
}

/// With those after a strategy's colons.
std::vector<Given> study_values(const Study& study) {
  std::vector<Given> values;
  collect_values(study, study.fixed, values);
  for (const Axis& axis : study.axes) {
    for (const Axis::Value& value : axis.values) collect_values(study, value.options, values);
  }
  return values;
}

/// Whether it has constants for a platform's GPUs is left to the points.
void check_stack_file(const std::string& path, const Place& place) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) throw InputError(place, unknown_name("stack", path, platform::stack_names()));
  GpuProfile any;
  for (const Yaml& entry : Yaml::parse(read_text(path), path).at("gpus").entries())
    any.measured_as.push_back(entry.place().key);
  platform::apply_stack(path, place, any);
  flags_of_stack(path);
}

void check_input_file(const Given& given, const std::string& path) {
  const Place& place = given.place;
  if (given.name == "workload") std::ignore = load_workload({.source = path, .place = place});
  if (given.name == "platform") load_platform(path, place);
  if (given.name == "gpu") platform::load_profile(path, place);
  if (given.name == "stack") check_stack_file(path, place);
  if (given.name == "plan") std::ignore = plan::PlanFile(read_text(path), path);
  if (given.name == "schedule") plan::parse_schedule(read_text(path), path);
  if (given.name == "discrepancy") inference::planning::parse_discrepancy(read_text(path), path);
}

void check_plain_value(const Given& given, Question question) {
  // Too many GPUs or samples make only their own points infeasible.
  if (listed_in(names_in(degree_options().options), given.name) || listed_in({"gpus", "images"}, given.name)) {
    parse_integer(given.text, 1, std::numeric_limits<int>::max(), given.place);
  } else {
    Request().read(*find_option(question_options(question), given.name), given.text, given.place);
  }
}

/// The files behind a path: a model folder's configs, a platform's own GPU profiles, a plan's inputs.
void add_input_files(const Study& study, const std::string& option, const std::string& text,
                     std::set<fs::path>& files) {
  const fs::path path = fs::path(study.folder) / text;
  std::error_code ignored;
  if (!names_a_path({option, text}) || !fs::exists(path, ignored)) return;
  if (option == "workload" && (fs::is_directory(path, ignored) || path.filename() == "model_index.json")) {
    const fs::path folder = fs::is_directory(path, ignored) ? fs::path(text) : fs::path(text).parent_path();
    for (const char* part : {"", "unet", "transformer"}) files.insert(folder / part / "config.json");
    return;
  }
  files.insert(text);
  if (option == "platform") {
    for (const GpuProfile& type : load_platform(path.string()).types)
      files.insert(fs::path(text).parent_path() / type.name);
  } else if (option == "plan") {
    const plan::PlanFile plan(read_text(path.string()), path.string());
    for (const auto& [name, values] : plan.inputs()) {
      if (!values.empty() && find_option(input_groups(), name) != nullptr && names_a_path({name, values.back()}))
        add_input_files(study, name, (fs::path(text).parent_path() / values.back()).string(), files);
    }
  }
}

std::string options_signature(const Options& options) {
  std::string signature;
  for (const Given& given : options) signature += given.name + '=' + given.text + '\0';
  return signature + '\n';
}

std::string study_signature(const Study& study) {
  std::string signature =
      name_of(questions, study.question) + '\0' + study.name + '\0' + options_signature(study.fixed);
  for (const Axis& axis : study.axes) {
    signature += axis.name + '\n';
    for (const Axis::Value& value : axis.values) signature += value.text + '\0' + options_signature(value.options);
  }
  return signature;
}

/// It covers the presets too, which are built in.
std::string program_fingerprint() {
  std::ostringstream bytes;
  bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  return fingerprint(bytes.view());
}

}  // namespace

bool names_a_path(const Given& given) {
  const auto option = std::ranges::find(all_options(), given.name, &Option::name);
  return option != all_options().end() && option->presets && !listed_in(option->presets(), given.text);
}

void check_study(const Study& study) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const Given& given : study_values(study)) {
    if (!seen.emplace(given.name, given.text).second) continue;
    if (given.name == "gpu") check_plain_value(given, study.question);
    if (names_a_path(given)) {
      check_input_file(given, located(study, given));
    } else {
      check_plain_value(given, study.question);
    }
  }
  check_clusters(study);
}

Fingerprints study_fingerprints(const Study& study) {
  static const std::string program = program_fingerprint();
  Fingerprints prints{{"the study", fingerprint(study_signature(study))}, {"the program", program}};
  std::set<fs::path> files;
  for (const Given& given : study_values(study)) add_input_files(study, given.name, given.text, files);
  for (const fs::path& file : files) {
    const fs::path path = study.folder / file;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored))
      prints["the file '" + file.string() + "'"] = fingerprint(read_text(path.string()));
  }
  return prints;
}

}  // namespace bubblesim::sweep
