#include "study/sweep/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

namespace bubblesim::sweep {
namespace {

struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

}  // namespace

std::string journal_folder(const std::string& out) { return (std::filesystem::path(out) / "rows").string(); }

std::vector<JournalFile> journals_in(const std::string& out) {
  std::vector<JournalFile> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(journal_folder(out), ignored)) {
    const std::vector<std::string> parts = split(entry.path().filename().string(), "-.");
    if (parts.size() != 5 || parts[2] != "of" || parts[4] != "rows") continue;
    if ((parts[1] + parts[3]).find_first_not_of("0123456789") != std::string::npos) continue;  // Such as a copy.
    files.push_back({entry.path().string(), parts[0], parse_shard(parts[1] + '/' + parts[3], {entry.path().string()})});
  }
  std::ranges::sort(files, {}, &JournalFile::path);
  return files;
}

bool journal_in_use(const JournalFile& file) {
  const Descriptor opened(open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file_lock();
  return opened && fcntl(opened.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

Journal::Journal(const std::string& out, const std::string& id, Shard shard)
    : path_(fmt::format("{}/{}-{}-of-{}.rows", journal_folder(out), id, shard.index, shard.count)),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_) cannot_write();
  struct flock lock = whole_file_lock();
  if (fcntl(file_.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) {
    throw std::runtime_error(
        fmt::format("another process is already running this {} in {}; wait for it to end, or use another --out",
                    shard.count > 1 ? "shard" : "sweep", out));
  }
  // A torn last line is ended, so that it does not spoil the next.
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  char last = '\n';
  if (size > 0 && pread(file_.get(), &last, 1, size - 1) == 1 && last != '\n') append("");
}

void Journal::append(std::string_view line) {
  if (!file_.write_all(std::string(line) + '\n')) cannot_write();
  if (std::chrono::steady_clock::now() - synced_ > std::chrono::seconds(1)) sync();
}

void Journal::clear() {
  if (ftruncate(file_.get(), 0) != 0) cannot_write();
}

void Journal::sync() {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) cannot_write();
  synced_ = std::chrono::steady_clock::now();
}

void Journal::cannot_write() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          "finished rows are kept, and the same command resumes; cannot write " + path_);
}

RowIndex::RowIndex(std::vector<JournalFile> journals, int points) : journals_(std::move(journals)), locations_(points) {
  for (int journal = 0; journal < std::ssize(journals_); ++journal) {
    std::ifstream stream(journals_[journal].path, std::ios::binary);
    std::int64_t offset = 0;
    for (std::string line; std::getline(stream, line); offset += std::ssize(line) + 1) {
      const std::optional<Row> row = decode_row(line);
      if (row && row->point < points && !settled(row->point))
        locations_[row->point] = {offset, journal, row->status != Status::failed};
    }
  }
}

std::optional<Infeasible> RowIndex::missing() const {
  constexpr std::size_t most_named = 20;
  std::vector<int> points;
  for (int point = 0; point < std::ssize(locations_); ++point) {
    if (locations_[point].journal < 0) points.push_back(point);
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
  const std::string lack = fmt::format("{} of {} points have no row yet", points.size(), locations_.size());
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
  for (int point = 0; point < std::ssize(locations_); ++point) {
    const Location& location = locations_[point];
    const std::string& path = journals_.at(location.journal).path;
    if (std::exchange(opened, location.journal) != location.journal) stream = std::ifstream(path, std::ios::binary);
    const std::optional<Row> row = std::getline(stream.seekg(location.offset), line) ? decode_row(line) : std::nullopt;
    if (!row || row->point != point) throw std::runtime_error(path + " changed while it was read; merge again");
    visit(*row);
  }
}

}  // namespace bubblesim::sweep
