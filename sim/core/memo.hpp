#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace bubblesim::inline core {

/// Values that are made once each, for any number of threads. References stay valid.
template <class Key, class Value>
class Memo {
 public:
  /// `make` may ask for other keys. If it throws, nothing is remembered.
  template <class Make>
  const Value& get(const Key& key, const Make& make) const {
    Slot& slot = slot_of(key);
    const std::lock_guard making(slot.mutex);
    if (!slot.value) slot.value.emplace(make());
    return *slot.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };

  Slot& slot_of(const Key& key) const {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  mutable std::mutex mutex_;
  mutable std::map<Key, Slot> slots_;
};

/// A Memo for each pair of types of key and value.
class Memos {
 public:
  template <class Key, class Make>
  const auto& get(const Key& key, const Make& make) const {
    using Typed = Memo<Key, decltype(make())>;
    const std::shared_ptr<void>& typed =
        by_type_.get(&type_tag<Typed>, []() -> std::shared_ptr<void> { return std::make_shared<Typed>(); });
    return static_cast<const Typed*>(typed.get())->get(key, make);
  }

 private:
  template <class Type>
  static inline char type_tag = 0;

  Memo<const void*, std::shared_ptr<void>> by_type_;
};

}  // namespace bubblesim::inline core
