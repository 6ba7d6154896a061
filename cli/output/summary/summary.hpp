#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "study/answer/answer.hpp"
#include "study/result/ranking.hpp"

/// What an answer tells people. The terminal and the report both show this, so they cannot disagree.
namespace bubblesim::output {

/// One row of a ranking: a result, or a point of a sweep.
struct Standing {
  std::string name;  ///< As sentences call it.
  PlanShape shape;
  Status status = Status::infeasible;
  bool simulated = false, is_inference = false, tight = false;
  Estimate seconds;  ///< Of the iteration or the latency. The range is 0 if it is not known.
  double samples_per_second = 0, peak_memory_bytes = 0;
  Outlay outlay;
  std::optional<FasterNetwork> faster_network;
  int approximate_steps = 0;
  StepSpans approximate_spans;
  std::optional<std::vector<std::string>> runs_in;

  Merit merit;
  std::optional<Rank> rank;  ///< Empty for a row that is only shown beside the ranking.
  std::string why;           ///< Sentences: what holds it back, or why it cannot run.
  std::string command;       ///< Gives this row again; may be empty.

  const Result* result = nullptr;   ///< Unless it is of a sweep.
  std::vector<std::string> values;  ///< Of a sweep's axes.
  std::string strategy;             ///< That a sweep's point ran or chose.
  std::string cluster;              ///< Of a sweep's point.
  int point = 0;
  std::vector<std::string> notes;  ///< Of a sweep's image: its steps, and how it was planned.

  bool ok() const { return status == Status::ok; }
};

struct RankingColumn {
  /// The first two are shown for every row, and the others for those that were simulated.
  enum class Kind : std::uint8_t { name, label, text, figure };

  std::string heading;  ///< A terminal breaks it at a line end.
  std::function<std::string(const Standing&)> cell;
  Kind kind = Kind::figure;
  bool only_in_report = false;
  bool spare = false;  ///< A terminal leaves it out where it has no room.

  std::string text(const Standing& row) const { return row.simulated || kind <= Kind::label ? cell(row) : ""; }
};

using Sentences = std::vector<std::string>;

struct Summary {
  std::string kind;            ///< "training", "inference", "sweep" or "offers".
  std::string title;           ///< What was simulated, on one line.
  Sentences answer;            ///< The first is the verdict.
  std::vector<Standing> rows;  ///< Best first.
  std::vector<RankingColumn> columns;
  /// Ways to make a plan fit, under the headings of the first row.
  std::vector<std::vector<std::string>> remedies;
  Sentences remarks;                                        ///< How far the ranking holds, and what else was found.
  std::vector<std::pair<std::string, std::string>> inputs;  ///< The options that all rows share.
  Sentences assumptions;
};

// A summary points into the results that it is made from.
Summary comparison_summary(const std::vector<Result>& results);
Summary tuning_summary(const answer::Tuning& tuning);
Summary inference_summary(const std::vector<Result>& results);

PlanShape shape_of(const Result& result);
/// Without its rank.
Standing standing_of(const Result& result);
/// With the rows, ranked and best first, their shared inputs and their assumptions.
Summary ranked_summary(const std::vector<Result>& results);
/// The heading that all simulated results share, or else that they differ in `aspects`.
std::string shared_heading(const std::vector<Result>& results, std::string (*heading)(const Result&),
                           const char* aspects);
/// Each option once, with its values.
std::vector<std::pair<std::string, std::string>> listed_inputs(const Options& given);

}  // namespace bubblesim::output
