#pragma once

#include <string>
#include <type_traits>

#include "sim/core/descriptor.hpp"

namespace bubblesim::inline core {

/// Plain values and arrays of them, between two processes of the same program.
class Channel {
 public:
  struct Closed {};

  explicit Channel(const Descriptor& socket) : socket_(socket) {}

  /// Sends the values as one batch. Throws Closed if the other end has gone.
  template <class... Values>
  void send(const Values&... values) {
    (put(values), ...);
    flush();
  }

  template <class... Values>
  void receive(Values&... values) {
    (get(values), ...);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      append(&value, sizeof value);
    } else {
      static_assert(std::is_trivially_copyable_v<typename T::value_type>);
      put(value.size());
      append(value.data(), value.size() * sizeof(typename T::value_type));
    }
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (!socket_.read_all(&value, sizeof value)) throw Closed{};
    } else {
      std::size_t size = 0;
      get(size);
      value.resize(size);
      if (!socket_.read_all(value.data(), size * sizeof(typename T::value_type))) throw Closed{};
    }
  }

  /// Small pieces are gathered, so that the other end wakes once; large ones are not worth copying.
  void append(const void* data, std::size_t size) {
    const std::string_view bytes(static_cast<const char*>(data), size);
    if (size < std::size_t{1} << 17) {
      pending_ += bytes;
      return;
    }
    flush();
    if (!socket_.write_all(bytes)) throw Closed{};
  }

  void flush() {
    if (!socket_.write_all(pending_)) throw Closed{};
    pending_.clear();
  }

  const Descriptor& socket_;
  std::string pending_;
};

}  // namespace bubblesim::inline core
