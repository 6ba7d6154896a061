#pragma once

#include <string>

#include "cli/sweep/study_check.hpp"

namespace bubblesim {

/// What a sweep's folder remembers of the study whose rows it holds, so that they can be merged without it.
struct Manifest {
  std::string id;  ///< Of all the fingerprints together.
  Fingerprints fingerprints;
  int points = 0;
  std::string heading;  ///< results.json without its results.
};

Manifest manifest_of(const Study& study);

std::string manifest_path(const std::string& out, const std::string& id);
void write_manifest(const std::string& out, const Manifest& manifest);
/// Nothing if it is missing or damaged.
std::optional<Manifest> read_manifest(const std::string& out, const std::string& id);

/// What differs: "the study", "the file 'model.yaml' and the program".
std::string manifest_changes(const Manifest& before, const Manifest& now);

}  // namespace bubblesim
