#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/core/descriptor.hpp"
#include "study/sweep/row.hpp"
#include "study/sweep/shard.hpp"

/// Finished rows are kept in DIR/rows, in a journal per shard. File names start with the `id` of the study, its inputs
/// and the program, so rows of different ones never meet.
namespace bubblesim::sweep {

struct JournalFile {
  std::string path;
  std::string id;
  Shard shard;
};

std::string journal_folder(const std::string& out);
/// In order of name.
std::vector<JournalFile> journals_in(const std::string& out);

/// Whether a running process writes it. False on a file system without locks.
bool journal_in_use(const JournalFile& file);

/// A shard's journal, locked for as long as this object lives.
class Journal {
 public:
  /// Throws std::runtime_error if another process holds it.
  Journal(const std::string& out, const std::string& id, Shard shard);

  /// `line` is an encoded row. It survives this process at once, and this machine within about a second.
  /// Throws std::system_error if the disk is full.
  void append(std::string_view line);
  void clear();
  /// Waits until all rows are on the disk.
  void sync();

 private:
  [[noreturn]] void cannot_write() const;

  std::string path_;
  Descriptor file_;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

/// Where each point's row lies in a sweep's journals, so that the rows can be read in order without being held.
class RowIndex {
 public:
  RowIndex(std::vector<JournalFile> journals, int points);

  /// Whether the point has a row that did not fail.
  bool settled(int point) const { return locations_[point].settled; }

  /// If points have no row, says which shards lack them.
  std::optional<Infeasible> missing() const;

  /// In the order of the points, of which none may be missing. Throws std::runtime_error if a journal has changed.
  void for_each(const std::function<void(const Row&)>& visit) const;

 private:
  struct Location {
    std::int64_t offset = 0;
    int journal = -1;
    bool settled = false;  ///< A failed row gives way to a later one.
  };

  std::vector<JournalFile> journals_;
  std::vector<Location> locations_;
};

}  // namespace bubblesim::sweep
