#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "study/request/request.hpp"

namespace bubblesim::sweep {

/// The command that answers a point.
enum class Question : std::uint8_t { run, tune, infer };
constexpr std::array<Named<Question>, 3> questions{
    {{"run", Question::run}, {"tune", Question::tune}, {"infer", Question::infer}}};

/// As a study's `strategy`, it makes a point a search.
constexpr std::string_view tuned_strategy = "tune";

struct Axis {
  struct Value {
    std::string text;  ///< As results show it.
    Options options;
  };
  std::string name;
  std::vector<Value> values;
  bool lists_offers = false;  ///< It is the study's `offers`. Its name does not tell, since a grid may use any.

  std::vector<std::string> texts() const { return transformed(values, &Value::text); }
};

/// A study file (docs/sweeps.md). Points are numbered with the last axis changing fastest.
struct Study {
  std::string name;
  std::string folder;  ///< Paths in the options are relative to it.
  Question question = Question::run;
  Options fixed;
  std::vector<Axis> axes;
  int points = 1;
  Objective objective = Objective::time;  ///< By which its rows are ranked.

  bool compares_offers() const { return !axes.empty() && axes.front().lists_offers; }
};

/// Throws InputError for a bad key or shape, or too many points. It opens no file, and leaves values to `check_study`.
Study parse_study(const std::string& text, const std::string& file);

/// The options that a study of this kind may give.
const std::vector<OptionGroup>& question_options(Question question);

/// Per axis, the index of the point's value.
std::vector<int> point_coordinates(const std::vector<Axis>& axes, int point);
/// The values at those indexes, as results show them.
std::vector<std::string> point_texts(const std::vector<Axis>& axes, const std::vector<int>& coordinates);

/// The point's options as if they were flags, so that no row depends on the study's path or layout.
Options point_options(const Study& study, int point);

/// Whether the value names a file or a folder, and not a preset.
bool names_a_path(const Given& given);

/// Reads every value and every file that the study names, each on its own, and throws InputError for a bad one.
/// Whether values suit each other is left to the points, apart from what `check_clusters` finds.
void check_study(const Study& study);

/// Fingerprints of all that a study's rows depend on, by what a user would call it: "the study", "the program", and
/// each input file as the study names it. Comments and layout of the study do not count.
using Fingerprints = std::map<std::string, std::string>;
Fingerprints study_fingerprints(const Study& study);

}  // namespace bubblesim::sweep
