#include "cli/sweep/manifest.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/sweep/journal.hpp"
#include "sim/core/files.hpp"
#include "sim/core/json.hpp"
#include "sim/core/limits.hpp"

namespace bubblesim {

Manifest manifest_of(const Study& study) {
  Json heading{
      {"format", 1}, {"name", study.name}, {"command", name_of(questions, study.question)}, {"axes", Json::array()}};
  for (const Axis& axis : study.axes) {
    Json values = Json::array();
    for (const Axis::Value& value : axis.values) values.push_back(value.text);
    heading["axes"].push_back({{"name", axis.name}, {"values", std::move(values)}});
  }
  const Fingerprints prints = study_fingerprints(study);
  return {fingerprint(json_text(prints)), prints, study.points, json_text(heading, -1)};
}

std::string manifest_path(const std::string& out, const std::string& id) {
  return journal_folder(out) + '/' + id + ".json";
}

void write_manifest(const std::string& out, const Manifest& manifest) {
  const Json document{{"format", 1},
                      {"fingerprints", manifest.fingerprints},
                      {"points", manifest.points},
                      {"heading", Json::parse(manifest.heading)}};
  write_file(journal_folder(out) + "/.gitignore", "*\n");
  write_file(manifest_path(out, manifest.id), json_text(document) + '\n');
}

std::optional<Manifest> read_manifest(const std::string& out, const std::string& id) {
  try {
    const Json document = Json::parse(std::ifstream(manifest_path(out, id)));
    const int points = document.at("points");
    if (document.at("format") != 1 || points < 1 || points > limits::sweep_points) return std::nullopt;
    return Manifest{id, document.at("fingerprints"), points, json_text(document.at("heading"), -1)};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string manifest_changes(const Manifest& before, const Manifest& now) {
  std::vector<std::string> changed;
  for (const auto& [what, print] : now.fingerprints) {
    const auto earlier = before.fingerprints.find(what);
    if (earlier != before.fingerprints.end() && earlier->second != print) changed.push_back(what);
  }
  return changed.empty() ? "an input" : join(changed, " and ");
}

}  // namespace bubblesim
