#include "cli/sweep/row_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace bubblesim {

RowIndex::RowIndex(std::vector<JournalFile> journals, int points) : journals_(std::move(journals)), spots_(points) {
  for (int journal = 0; journal < std::ssize(journals_); ++journal) {
    read_journal(journals_[journal], [&](const Row& row, std::int64_t offset) {
      if (row.point < points && !spots_[row.point].settled)
        spots_[row.point] = {offset, journal, row.status != failed_status};
    });
  }
}

std::optional<Infeasible> RowIndex::missing() const {
  constexpr std::size_t most_named = 20;
  std::vector<int> points;
  for (int point = 0; point < std::ssize(spots_); ++point) {
    if (spots_[point].journal < 0) points.push_back(point);
  }
  if (points.empty()) return std::nullopt;
  // Of the numbers of shards that were used, the one that leaves the fewest to run.
  std::set<int> counts;
  for (const JournalFile& journal : journals_) counts.insert(journal.shard.count);
  if (counts.size() > 1) counts.erase(1);
  int count = 1;
  std::set<int> shards;
  for (int used : counts) {
    std::set<int> lacking;
    for (int point : points) lacking.insert(shard_of(point, used));
    if (!shards.empty() && lacking.size() >= shards.size()) continue;
    count = used;
    shards = std::move(lacking);
  }
  const std::string lack = fmt::format("{} of {} points have no row yet", points.size(), spots_.size());
  if (count == 1) return Infeasible{lack + "; run the sweep again to finish it"};
  std::vector<std::string> names;
  for (int shard : shards) {
    if (names.size() < most_named) names.push_back(fmt::format("{}/{}", shard, count));
  }
  if (shards.size() > most_named) names.push_back(fmt::format("and {} more", shards.size() - most_named));
  return Infeasible{fmt::format("{}; missing or unfinished: {} {}; run {}, then merge again", lack,
                                shards.size() > 1 ? "shards" : "shard", join(names, ", "),
                                shards.size() > 1 ? "them" : "it")};
}

void RowIndex::for_each(const std::function<void(const Row&)>& visit) const {
  // There may be more journals than a process can keep open.
  std::ifstream stream;
  int opened = -1;
  std::string line;
  for (int point = 0; point < std::ssize(spots_); ++point) {
    const Spot& spot = spots_[point];
    const std::string& path = journals_.at(spot.journal).path;
    if (std::exchange(opened, spot.journal) != spot.journal) stream = std::ifstream(path, std::ios::binary);
    const std::optional<Row> row = std::getline(stream.seekg(spot.offset), line) ? decode_row(line) : std::nullopt;
    if (!row || row->point != point) throw std::runtime_error(path + " changed while it was read; merge again");
    visit(*row);
  }
}

}  // namespace bubblesim
