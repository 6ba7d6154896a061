#pragma once

#include <string>

#include "study/sweep/study.hpp"

namespace bubblesim::sweep {

/// What a sweep's folder remembers of the study whose rows it holds, so that they can be merged without it.
struct Manifest {
  std::string id;  ///< Of all the fingerprints together.
  Fingerprints fingerprints;
  int points = 0;
  std::string name;
  Question question = Question::run;
  std::vector<Axis> axes;
  Options fixed;  ///< Empty, like the axes' options, in the folder of a release that stored none.
  Objective objective = Objective::time;
};

Manifest manifest_of(const Study& study);

/// results.json without its results.
Json heading_json(const Manifest& manifest);

std::string manifest_path(const std::string& out, const std::string& id);
void write_manifest(const std::string& out, const Manifest& manifest);
/// Nothing if it is missing or damaged.
std::optional<Manifest> read_manifest(const std::string& out, const std::string& id);

/// That of the rows in `out`. Throws InputError if the folder has no rows, or those of several studies.
Manifest only_manifest(const std::string& out);

/// What differs: "the study", "the file 'model.yaml' and the program".
std::string manifest_changes(const Manifest& before, const Manifest& now);

}  // namespace bubblesim::sweep
