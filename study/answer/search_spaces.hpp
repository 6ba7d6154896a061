#pragma once

#include <deque>
#include <vector>

#include "planners/tune/space.hpp"
#include "study/request/resources.hpp"

namespace bubblesim::answer {

/// Throws InputError if the request has none.
int tuning_batch(const Request& request);

/// What `tune` searches for a request: each strategy that it names, or else all, and each again without the slowest
/// GPUs if those differ from the rest.
class SearchSpaces {
 public:
  /// Throws InputError if what the request fixes contradicts itself, the batch or the platform.
  SearchSpaces(const Request& request, Resources& resources);
  SearchSpaces(const SearchSpaces&) = delete;
  SearchSpaces& operator=(const SearchSpaces&) = delete;

  /// The first `families()` leave out only what the user does.
  const std::vector<tune::SearchSpace>& all() const { return spaces_; }
  int families() const { return families_; }
  const Request& request_of(const tune::SearchSpace& space) const { return requests_[&space - spaces_.data()]; }

 private:
  void add(const Request& request, int family, Resources& resources);

  std::deque<Request> requests_;
  std::vector<tune::SearchSpace> spaces_;
  int families_ = 0;
};

}  // namespace bubblesim::answer
