#pragma once

#include "cli/output/summary/summary.hpp"

/// The sentences that answers share. Each is empty where it has nothing to say.
namespace bubblesim::output {

/// Adds those that are not empty.
void say(Sentences& text, const Sentences& more);

/// To follow "at": "105.79 samples/s, or 2.42 s an iteration (likely 2.08–2.81 s)".
std::string speed_phrase(const Standing& row);
/// The days, the cost and the MFU.
Sentences outlay_sentences(const Standing& row);
/// Which steps change the image, or that none does.
std::string exactness_phrase(const Standing& row);
/// Whether the best row is in time, if there is a deadline.
std::string deadline_sentence(const Standing& best);
/// About `subject`, such as "this job".
std::string faster_network_sentence(const Standing& row, const std::string& subject);
/// If another row than `pick` is clearly cheaper.
std::string cheapest_sentence(const std::vector<Standing>& rows, const Standing& pick);
/// What the table's ties, ranges, dashes, tight fits and approximate steps mean.
Sentences legend_sentences(const std::vector<Standing>& rows);

/// Empty for a row that does not fit, or has no cost.
std::optional<Bargain> bargain_of(const Standing& row);
/// The first row that beats `row`; null if there is none.
const Standing* better_bargain(const std::vector<Standing>& rows, const Standing& row);
/// It has a cost, is in time, and no row beats it.
bool is_worth_considering(const std::vector<Standing>& rows, const Standing& row);

}  // namespace bubblesim::output
