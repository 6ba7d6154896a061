#include "study/sweep/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/json.hpp"
#include "sim/core/limits.hpp"
#include "study/sweep/journal.hpp"

namespace bubblesim::sweep {

namespace {

Json options_json(const Options& options) {
  Json pairs = Json::array();
  for (const Given& given : options) pairs.push_back(Json::array({given.name, given.text}));
  return pairs;
}

Options stored_options(const Json& pairs, Question question) {
  Options options;
  for (const Json& pair : pairs) {
    if (find_option(question_options(question), pair.at(0)) != nullptr) options.add(pair.at(0), pair.at(1));
  }
  return options;
}

}  // namespace

Manifest manifest_of(const Study& study) {
  const Fingerprints prints = study_fingerprints(study);
  return {fingerprint(json_text(prints)),
          prints,
          study.points,
          study.name,
          study.question,
          study.axes,
          study.fixed,
          study.objective};
}

Json heading_json(const Manifest& manifest) {
  Json axes = Json::array();
  for (const Axis& axis : manifest.axes) axes.push_back({{"name", axis.name}, {"values", axis.texts()}});
  return {{"format", 1}, {"name", manifest.name}, {"command", name_of(questions, manifest.question)}, {"axes", axes}};
}

std::string manifest_path(const std::string& out, const std::string& id) {
  return journal_folder(out) + '/' + id + ".json";
}

void write_manifest(const std::string& out, const Manifest& manifest) {
  Json axes = Json::array();
  for (const Axis& axis : manifest.axes)
    axes.push_back(transformed(axis.values, [](const Axis::Value& value) { return options_json(value.options); }));
  const Json document{{"format", 1},
                      {"fingerprints", manifest.fingerprints},
                      {"points", manifest.points},
                      {"heading", heading_json(manifest)},
                      {"objective", name_of(objectives, manifest.objective)},
                      {"offers", std::ranges::any_of(manifest.axes, &Axis::lists_offers)},
                      {"fixed", options_json(manifest.fixed)},
                      {"axis_options", std::move(axes)}};
  write_file(journal_folder(out) + "/.gitignore", "*\n");
  write_file(manifest_path(out, manifest.id), json_text(document) + '\n');
}

std::optional<Manifest> read_manifest(const std::string& out, const std::string& id) {
  try {
    const Json document = Json::parse(std::ifstream(manifest_path(out, id)));
    const int points = document.at("points");
    if (document.at("format") != 1 || points < 1 || points > limits::sweep_points) return std::nullopt;
    const Json& heading = document.at("heading");
    Manifest manifest{id, document.at("fingerprints"), points, heading.at("name"),
                      row_named(questions, heading.at("command").get<std::string>(), "command", {}).value};
    for (const Json& stored : heading.at("axes")) {
      Axis& axis = manifest.axes.emplace_back(Axis{stored.at("name")});
      for (const Json& text : stored.at("values")) axis.values.push_back({text});
    }
    if (!document.contains("fixed")) return manifest;
    manifest.objective = row_named(objectives, document.at("objective").get<std::string>(), "objective", {}).value;
    if (document.value("offers", false)) manifest.axes.at(0).lists_offers = true;
    manifest.fixed = stored_options(document.at("fixed"), manifest.question);
    for (std::size_t axis = 0; axis < manifest.axes.size(); ++axis) {
      std::vector<Axis::Value>& values = manifest.axes[axis].values;
      for (std::size_t value = 0; value < values.size(); ++value)
        values[value].options = stored_options(document.at("axis_options").at(axis).at(value), manifest.question);
    }
    return manifest;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Manifest only_manifest(const std::string& out) {
  const std::vector<JournalFile> journals = journals_in(out);
  if (journals.empty())
    throw InputError({out}, "no sweep has left rows here; give the folder that the shards had as --out");
  const std::optional<Manifest> manifest = read_manifest(out, journals.front().id);
  if (!manifest)
    throw InputError({manifest_path(out, journals.front().id)},
                     "it is missing or damaged; run the sweep again, which keeps the rows");
  if (journals.back().id == manifest->id) return *manifest;
  const std::optional<Manifest> other = read_manifest(out, journals.back().id);
  throw InputError({out}, fmt::format("its shards differ in {}; run the sweep again with --restart",
                                      other ? manifest_changes(*other, *manifest) : "their study"));
}

std::string manifest_changes(const Manifest& before, const Manifest& now) {
  std::vector<std::string> changed;
  for (const auto& [what, print] : now.fingerprints) {
    const auto earlier = before.fingerprints.find(what);
    if (earlier != before.fingerprints.end() && earlier->second != print) changed.push_back(what);
  }
  return changed.empty() ? "an input" : join(changed, " and ");
}

}  // namespace bubblesim::sweep
