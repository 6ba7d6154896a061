#include "sim/core/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <uniconv.h>
#include <unistd.h>
#include <unistr.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>

#include "sim/core/error.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::inline core {
namespace {

/// A rule, where the detectors of ICU and uchardet guess: they misread some files that have only a few accented
/// letters, and a misread name changes a plan's fingerprint.
const char* encoding_of(std::string_view bytes) {
  if (!bytes.empty() && bytes.size() % 2 == 0) {
    if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
    if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  }
  return u8_check(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()) ? "WINDOWS-1252" : "UTF-8";
}

[[noreturn]] void cannot_write(const std::string& path, int error) {
  if (error == ENOSPC || error == EDQUOT || error == EIO || error == EFBIG) {
    throw std::system_error(error, std::generic_category(), "cannot write " + path);
  }
  throw InputError({path}, fmt::format("cannot write it ({}); choose another path", std::strerror(error)));
}

}  // namespace

std::string decode_text(std::string_view bytes, const std::string& file) {
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> utf8(
      u8_conv_from_encoding(encoding_of(bytes), iconveh_error, bytes.data(), bytes.size(), nullptr, nullptr, &size),
      std::free);
  std::string_view rest(reinterpret_cast<const char*>(utf8.get()), size);
  if (!utf8 || rest.find('\0') != std::string_view::npos) {
    throw InputError({file}, "this is not a text file; save it as UTF-8 text");
  }
  while (rest.starts_with("\ufeff")) rest.remove_prefix(3);
  std::string text(rest);
  // Text that was converted for Windows twice has \r\r\n.
  for (const auto& [from, to] : {std::pair{"\r\r\n", "\r\n"}, {"\r\n", "\n"}, {"\r", "\n"}}) {
    if (text.find(from) != std::string::npos) boost::replace_all(text, from, to);
  }
  return text;
}

std::string read_text(const std::string& path) {
  const auto unreadable = [&] {
    return InputError({path}, fmt::format("cannot read it ({}); check the path", std::strerror(errno)));
  };
  const auto check_size = [&](std::int64_t size) {
    if (size <= limits::file_bytes) return;
    throw InputError({path}, fmt::format("the file is over the limit of {}", format_memory(limits::file_bytes)));
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw unreadable();
  check_size(status.st_size);
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  for (ssize_t count = 0; (count = read(file.get(), chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) throw unreadable();
    bytes.append(chunk.data(), std::max<ssize_t>(count, 0));
    check_size(static_cast<std::int64_t>(bytes.size()));
  }
  return decode_text(bytes, path);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) cannot_write(path_, errno);
    return;
  }
  std::error_code error;
  const fs::path target = exists ? fs::canonical(path_, error) : fs::path(path_);
  if (!error && target.has_parent_path()) fs::create_directories(target.parent_path(), error);
  if (error) cannot_write(path_, error.value());
  target_ = target.string();

  file_ = Descriptor(open((target.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  if (!file_) {
    name_draft([&](const char* name) {
      file_ = Descriptor(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      return static_cast<bool>(file_);
    });
  }
  if (exists) fchmod(file_.get(), old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view content) {
  constexpr std::size_t most_waiting = 1 << 20;
  if (waiting_.size() + content.size() > most_waiting) return flush(content);
  waiting_ += content;
}

void OutputFile::commit() {
  flush();
  if (target_.empty()) return;
  if (fsync(file_.get()) != 0) cannot_write(path_, errno);
  if (draft_.empty()) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
    name_draft(
        [&](const char* name) { return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0; });
  }
  if (rename(draft_.c_str(), target_.c_str()) != 0) cannot_write(path_, errno);
  draft_.clear();
}

void OutputFile::name_draft(const std::function<bool(const char* name)>& make) {
  const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
  // Processes on several machines may share the folder, so a process id alone is not unique.
  for (int attempt = 0; draft_.empty(); ++attempt) {
    const std::string name = folder / fmt::format(".bubblesim-{}-{}.tmp", getpid(), attempt);
    if (make(name.c_str())) {
      draft_ = name;
    } else if (errno != EEXIST) {
      cannot_write(path_, errno);
    }
  }
}

void OutputFile::flush(std::string_view more) {
  if (!file_.write_all(waiting_) || !file_.write_all(more)) cannot_write(path_, errno);
  waiting_.clear();
}

void write_file(const std::string& path, std::string_view content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

}  // namespace bubblesim::inline core
