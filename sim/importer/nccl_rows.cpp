#include "sim/importer/nccl_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "sim/core/error.hpp"
#include "sim/core/names.hpp"

namespace bubblesim::importer {
namespace {

/// 0 if the word is no data type.
int element_bytes(std::string_view word) {
  static constexpr std::array<Named<int>, 21> types{
      {{"char", 1},    {"int8", 1},  {"uint8", 1},    {"f8e4m3", 1},  {"f8e5m2", 1}, {"fp8_e4m3", 1}, {"fp8_e5m2", 1},
       {"half", 2},    {"fp16", 2},  {"bfloat16", 2}, {"float16", 2}, {"int", 4},    {"int32", 4},    {"uint32", 4},
       {"float32", 4}, {"float", 4}, {"fp32", 4},     {"int64", 8},   {"uint64", 8}, {"double", 8},   {"float64", 8}}};
  const auto* const type = std::ranges::find(types, word, &Named<int>::name);
  return type == types.end() ? 0 : type->value;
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
    if (element_bytes(words[i + 2]) == 0 || !plain_number(words[i + 1])) continue;
    std::vector<std::string> row(words.begin() + i, words.end());
    row[0].erase(0, row[0].rfind(':') + 1);
    return row;
  }
  return {};
}

/// `first` is the word that holds the out-of-place check.
PrintedRow::Checked checked_halves(const std::vector<std::string>& words, std::size_t first) {
  // Timing each iteration adds four columns to each half.
  const std::size_t second = first + (words.size() > first + 8 ? 8 : 4);
  if (second >= words.size() || words[first] == "N/A") return PrintedRow::Checked::unknown;
  return words[second] == "N/A" ? PrintedRow::Checked::out_of_place : PrintedRow::Checked::both;
}

/// Reads "SIZE COUNT TYPE [REDOP] [ROOT] TIME ALGBW BUSBW …". Nothing if the figures do not agree with each other.
std::optional<PrintedRow> read_nccl_row(const std::vector<std::string>& words, int line) {
  const double bytes = plain_number(words[0]).value_or(-1);
  if (bytes < 0 || words.size() < 6) return std::nullopt;
  const double parts = bytes / std::max(1.0, plain_number(words[1]).value_or(1) * element_bytes(words[2]));
  const std::size_t first = plain_number(words[3]) ? 3 : 4;
  for (std::size_t at = first; at <= first + 1 && at + 2 < words.size(); ++at) {
    const double microseconds = plain_number(words[at]).value_or(-1);
    const double algbw = plain_number(words[at + 1]).value_or(-1);
    const double busbw = plain_number(words[at + 2]).value_or(-1);
    if (microseconds < 1e-3 || algbw < 0 || busbw < 0) continue;
    const double whole = bytes / microseconds / 1e3;
    const auto agrees = [&](double share) { return std::abs(share * whole - algbw) <= printed_error + 0.03 * algbw; };
    // Early versions left a rank's own part out of algbw, and printed the same busbw.
    const bool own_part_left_out = parts >= 2 && algbw == busbw && agrees(1 - 1 / parts);
    if (!own_part_left_out && !agrees(1)) continue;
    return PrintedRow{.line = line,
                      .bytes = bytes,
                      .seconds = microseconds / 1e6,
                      .algbw = own_part_left_out ? algbw / (1 - 1 / parts) : algbw,
                      .busbw = busbw,
                      .parts = parts,
                      .reduces = first == 4 && words[3] != "none",
                      .rooted = at > first && words[first] != "-1",
                      .checked = checked_halves(words, at + 3)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<PrintedRow> read_nccl_rows(std::vector<PastedLine> lines, const std::string& file) {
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

}  // namespace bubblesim::importer
