#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

namespace bubblesim::inline core {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  /// False, with errno set, on failure. A socket whose other end is closed raises no SIGPIPE.
  bool write_all(std::string_view bytes) const;
  /// False on failure, or if the stream ends first.
  bool read_all(void* into, std::size_t size) const;

 private:
  int number_;
};

}  // namespace bubblesim::inline core
