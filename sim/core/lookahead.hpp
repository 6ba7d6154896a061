#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace bubblesim::inline core {

/// Works out a pure function for one caller, while spare threads try the keys that it expects to ask for next. What
/// the caller sees does not depend on their number.
template <class Key, class Value>
class Lookahead {
 public:
  Lookahead(int spare_threads, std::function<Value(const Key&)> function) : function_(std::move(function)) {
    for (int thread = 0; thread < spare_threads; ++thread) threads_.emplace_back([this] { help(); });
  }
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;
  ~Lookahead() {
    {
      const std::lock_guard lock(mutex_);
      ended_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  /// Returns or throws what the function does. `expected` is the likeliest first, and lacks `key`.
  Value get(const Key& key, const std::vector<Key>& expected) {
    std::unique_lock lock(mutex_);
    expected_.assign(expected.begin(), expected.end());
    changed_.notify_all();
    if (!started_.contains(key)) work_on(key, lock);
    while (started_.at(key).wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      if (!work_ahead(lock)) changed_.wait(lock);
    }
    return started_.extract(key).mapped().get();
  }

 private:
  void work_on(const Key& key, std::unique_lock<std::mutex>& lock) {
    std::packaged_task<Value(const Key&)> task(std::cref(function_));
    started_.emplace(key, task.get_future());
    lock.unlock();
    task(key);
    lock.lock();
    changed_.notify_all();
  }

  bool work_ahead(std::unique_lock<std::mutex>& lock) {
    while (!expected_.empty() && started_.contains(expected_.front())) expected_.pop_front();
    if (expected_.empty()) return false;
    work_on(Key(expected_.front()), lock);
    return true;
  }

  void help() {
    std::unique_lock lock(mutex_);
    while (!ended_) {
      if (!work_ahead(lock)) changed_.wait(lock);
    }
  }

  std::function<Value(const Key&)> function_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Key> expected_;
  std::map<Key, std::future<Value>> started_;
  bool ended_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace bubblesim::inline core
