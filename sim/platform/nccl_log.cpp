#include "sim/platform/nccl_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "sim/core/error.hpp"
#include "sim/core/limits.hpp"
#include "sim/platform/pasted_text.hpp"

namespace bubblesim::platform {
namespace {

/// Bandwidths are printed in GB/s to two decimals.
constexpr double printed_error = 0.00501;

struct PrintedRow {
  int line = 0;
  double bytes = 0;
  double seconds = 0;
  double algbw = 0;
  double busbw = 0;
  bool reduces_everywhere = true;
};

std::optional<double> plain_number(const std::string& word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool whole = error == std::errc{} && end == word.data() + word.size();
  return whole && std::abs(number) < 1e18 ? std::optional(number) : std::nullopt;
}

/// "float", "int8", "bfloat16", "f8e4m3" and the like.
bool is_data_type(std::string_view word) {
  static constexpr std::array<std::string_view, 9> stems{"float",  "half", "double", "int", "uint",
                                                         "bfloat", "f",    "fp",     "char"};
  const std::string_view stem = word.substr(0, word.find_first_of("0123456789"));
  return word.size() > 2 && std::ranges::find(stems, stem) != stems.end();
}

/// Cuts off a message of NCCL's, "HOST:PID:TID [0] NCCL INFO …", which may start in the middle of a row.
bool cut_debug_message(std::vector<std::string>& words) {
  auto start = std::ranges::find(words, "NCCL");
  if (start == words.end()) return false;
  const auto host = std::find_if(std::reverse_iterator(start), words.rend(),
                                 [](const std::string& word) { return std::ranges::count(word, ':') >= 2; });
  if (host != words.rend()) start = host.base() - 1;
  words.erase(start, words.end());
  return true;
}

/// The words from "SIZE COUNT TYPE" on; empty if the line is no row.
std::vector<std::string> row_words(const std::vector<std::string>& words) {
  for (std::size_t i = 0; i + 2 < words.size() && !words[i].starts_with('#'); ++i) {
    if (!is_data_type(words[i + 2]) || !plain_number(words[i + 1])) continue;
    std::vector<std::string> row(words.begin() + i, words.end());
    row[0].erase(0, row[0].rfind(':') + 1);
    return row;
  }
  return {};
}

/// Reads "SIZE COUNT TYPE [REDOP] [ROOT] TIME ALGBW BUSBW …". Nothing if the figures do not agree with each other.
std::optional<PrintedRow> read_nccl_row(const std::vector<std::string>& words, int line) {
  const std::optional<double> bytes = plain_number(words[0]);
  if (!bytes || *bytes < 0 || words.size() < 6) return std::nullopt;
  const std::size_t first = plain_number(words[3]) ? 3 : 4;
  for (std::size_t at = first; at <= first + 1 && at + 2 < words.size(); ++at) {
    const double microseconds = plain_number(words[at]).value_or(-1);
    const double algbw = plain_number(words[at + 1]).value_or(-1);
    const double busbw = plain_number(words[at + 2]).value_or(-1);
    if (microseconds < 1e-3 || algbw < 0 || busbw < 0) continue;
    if (std::abs(*bytes / microseconds / 1e3 - algbw) > printed_error + 0.03 * algbw) continue;
    const bool rooted = at > first && words[first] != "-1";
    return PrintedRow{line, *bytes, microseconds / 1e6, algbw, busbw, words[3] != "none" && !rooted};
  }
  return std::nullopt;
}

/// Notes the host of a line "# Rank 3 [Group 0] Pid 77 on HOST device 3 …".
void read_rank(const std::vector<std::string>& words, std::map<int, std::string>& host_of) {
  const auto rank = std::ranges::find(words, "Rank");
  const auto on = std::find(rank, words.end(), "on");
  if (words.end() - on < 2 || std::find(rank, on, "Pid") == on) return;
  const double number = plain_number(rank[1]).value_or(-1);
  if (number >= 0 && number < limits::gpus) host_of[static_cast<int>(number)] = on[1];
}

std::vector<PrintedRow> read_nccl_rows(std::vector<PastedLine>& lines, const std::string& file) {
  std::vector<PrintedRow> rows;
  std::vector<std::string> interrupted;
  for (PastedLine& line : lines) {
    const bool cut = cut_debug_message(line.words);
    std::vector<std::string> words = row_words(line.words);
    const bool starts_row = !words.empty();
    if (!starts_row) {
      if (interrupted.empty() || line.words.empty() || !plain_number(line.words[0])) continue;
      words = std::move(interrupted);
      words.insert(words.end(), line.words.begin(), line.words.end());
    }
    interrupted.clear();
    if (const auto row = read_nccl_row(words, line.number)) {
      if (row->bytes > 0) rows.push_back(*row);
    } else if (cut) {
      interrupted = std::move(words);
    } else if (starts_row && words[0] != "0") {
      throw InputError({file, line.number},
                       "this row's size, time, algbw and busbw are cut short or disagree; paste it again or remove it");
    }
  }
  return rows;
}

int rank_count(const PrintedRow& fastest, int listed, int gpus_per_node, const std::string& file) {
  const auto mismatch = [&](int ranks) { return std::abs(fastest.algbw * 2 * (ranks - 1) / ranks - fastest.busbw); };
  const double tolerance = 3 * printed_error;
  const Place place{file, fastest.line};
  if (listed == 1 || (fastest.busbw == 0 && fastest.algbw > tolerance)) {
    throw InputError(place, "this run has one GPU and uses no link; run all_reduce_perf on two or more");
  }
  if (fastest.reduces_everywhere && listed >= 2 && mismatch(listed) <= tolerance) return listed;
  // A list of ranks may have been cut short, but there cannot be fewer than it names.
  for (const int step : {gpus_per_node, 1}) {
    int best = 0;
    for (int ranks = step; ranks <= limits::gpus; ranks += step) {
      if (ranks >= std::max(listed, 2) && (best == 0 || mismatch(ranks) < mismatch(best))) best = ranks;
    }
    if (!fastest.reduces_everywhere || best == 0 || mismatch(best) > tolerance) continue;
    if (mismatch(2 * best) > tolerance) return best;
    throw InputError(place, "the number of GPUs cannot be told from these figures; paste the '# Rank' lines too");
  }
  throw InputError(place, "these are not the figures of an all-reduce; paste one run of all_reduce_perf");
}

}  // namespace

NcclLog parse_nccl_log(const std::string& text, const std::string& file, int gpus_per_node) {
  std::vector<PastedLine> lines = pasted_lines(text, file);
  std::map<int, std::string> host_of;
  for (const PastedLine& line : lines) read_rank(line.words, host_of);
  const std::vector<PrintedRow> rows = read_nccl_rows(lines, file);
  if (rows.empty()) {
    throw InputError({file, lines.empty() ? 1 : lines.back().number},
                     "there is no row of size, count, type and time here; paste the output of all_reduce_perf");
  }

  NcclLog log{.file = file};
  const int listed = host_of.empty() ? 0 : host_of.rbegin()->first + 1;
  log.ranks = rank_count(*std::ranges::max_element(rows, {}, &PrintedRow::algbw), listed, gpus_per_node, file);
  for (const PrintedRow& row : rows) {
    if (std::abs(row.algbw * 2 * (log.ranks - 1) / log.ranks - row.busbw) > 3 * printed_error + 0.005 * row.busbw) {
      throw InputError({file, row.line}, fmt::format("this row is not from the all-reduce of {} GPUs that the fastest "
                                                     "row is from; keep one run per file",
                                                     log.ranks));
    }
    log.rows.push_back({row.bytes, row.seconds});
  }
  std::ranges::stable_sort(log.rows, {}, &NcclLog::Row::bytes);
  if (std::ssize(host_of) == log.ranks) {
    std::set<std::string> hosts;
    for (const auto& [rank, host] : host_of) hosts.insert(host);
    log.hosts = static_cast<int>(hosts.size());
  }
  return log;
}

RingFit fit_ring(const NcclLog& log) {
  constexpr int rounds = 50;
  // Larger messages fall short of the full rate for other reasons than latency.
  constexpr double largest_for_latency = 4 << 20;
  const NcclLog::Row& smallest = log.rows.front();
  const NcclLog::Row& largest = log.rows.back();
  const auto slope_from = [&](double start) {
    double products = 0;
    double squares = 0;
    for (const NcclLog::Row& row : log.rows) {
      products += row.bytes * (row.seconds - start);
      squares += row.bytes * row.bytes;
    }
    return products / squares;
  };
  // A time is `start` + `slope` * bytes. Each is found from the other, in turn.
  double start = 0;
  double slope = slope_from(start);
  const bool shows_latency = smallest.bytes <= largest_for_latency && largest.bytes >= 4 * smallest.bytes;
  for (int round = 0; round < rounds && shows_latency; ++round) {
    std::vector<double> starts;
    for (const NcclLog::Row& row : log.rows) {
      if (slope * row.bytes < 0.1 * row.seconds) starts.push_back(row.seconds - slope * row.bytes);
    }
    if (starts.empty()) starts.push_back(smallest.seconds - slope * smallest.bytes);
    std::ranges::nth_element(starts, starts.begin() + std::ssize(starts) / 2);
    start = starts[starts.size() / 2];
    slope = slope_from(start);
  }
  if (start < 0.1 * smallest.seconds) start = 0;
  slope = slope_from(start);
  constexpr double least_bytes = 1 << 20;
  if (largest.bytes < least_bytes || slope * largest.bytes < 0.5 * largest.seconds) {
    throw InputError({log.file}, "these sizes are too small to show a rate; run all_reduce_perf -b 8 -e 1G -f 2");
  }
  const int steps = 2 * (log.ranks - 1);
  return {steps / (slope * log.ranks), start > 0 ? std::optional(start / steps) : std::nullopt};
}

}  // namespace bubblesim::platform
