#pragma once

#include "cli/output/summary/summary.hpp"

/// The columns that rankings share.
namespace bubblesim::output {

using Columns = std::vector<RankingColumn>;

RankingColumn rank_column();
RankingColumn strategy_column();
RankingColumn degrees_column();
RankingColumn microbatches_column();
RankingColumn approximation_column();
/// Time, days or money: a terminal gets the most telling that the rows have, and a report all.
Columns figure_columns(const std::vector<Standing>& rows);
/// The peak memory, whether it fits, and the software that runs it.
Columns closing_columns();

/// Whether the rows have days or money, which then take the place of other figures in a terminal.
bool has_outlay(const std::vector<Standing>& rows);
Columns for_report(Columns columns, bool only = true);
Columns joined(std::initializer_list<Columns> parts);

/// "yes", "tight", "late", "no", "no, tight", "infeasible" or "failed".
std::string fit_text(const Standing& row);
std::string samples_per_second_text(double rate);
std::string price_text(double price);
/// In days, or in hours if it is less than one, and the unit's word.
std::pair<Estimate, const char*> run_length(const Estimate& days);
/// "8.12–9.40".
std::string range_text(const Estimate& estimate);

}  // namespace bubblesim::output
