#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace bubblesim {

/// Where a value came from. Any part may be missing; a flag has only a key, such as "--pp".
struct Place {
  std::string file;
  int line = 0;  ///< From 1.
  std::string key;
};

/// Bad input, for exit status 2. Reads "file:line: key: message" on one line; the message ends with the remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message);
  InputError(const Place& place, const std::string& message);
};

/// Why a valid request has no answer.
struct Infeasible {
  std::string reason;
  bool given_up = false;     ///< There may be an answer, but none as good as the caller asked for.
  double least_seconds = 0;  ///< If `given_up`, what any answer would take, where that is known.
};

/// Stops the run with std::logic_error if an invariant of the program is broken.
[[noreturn]] void broken_invariant(const char* what);
inline void invariant(bool holds, const char* what) {
  if (!holds) broken_invariant(what);
}

/// A value, or the reason why there is none.
template <class T>
class [[nodiscard]] Outcome {
 public:
  Outcome(T value) : value_(std::move(value)) {}
  Outcome(Infeasible why) : why_(std::move(why)) {}

  explicit operator bool() const { return value_.has_value(); }
  const Infeasible& why() const { return why_; }

  const T& operator*() const { return value_ ? *value_ : (broken_invariant(why_.reason.c_str()), *value_); }
  T& operator*() { return const_cast<T&>(*std::as_const(*this)); }
  const T* operator->() const { return &**this; }
  T* operator->() { return &**this; }

 private:
  std::optional<T> value_;
  Infeasible why_;
};

}  // namespace bubblesim
