#pragma once

#include <functional>
#include <iterator>

/// Seeded properties that shrink, on RapidCheck. A property draws its case as it goes, and checks it with GoogleTest's
/// own macros:
///
///     for_all({.cases = 200}, [&] {
///       const int layers = draw(1, 10);
///       EXPECT_EQ(fast(layers), brute_force(layers));
///     });
namespace bubblesim::testing {

struct PropertyRuns {
  int cases = 100;
};

/// Fails the test with the smallest failing case that it finds. An exception is a failure too. Every run tries the same
/// cases, unless RC_PARAMS is set: RC_PARAMS="seed=7 max_success=5000" searches further.
void for_all(PropertyRuns runs, const std::function<void()>& property);

/// From `least` to `most`, both included. Shrinks toward `least`.
int draw(int least, int most);
/// True once in `times`. Shrinks toward false.
inline bool one_in(int times) { return draw(1, times) == times; }
/// From 0 up to 1, in thousandths.
inline double draw_share() { return draw(0, 999) / 1000.0; }
/// Shrinks toward the first.
template <class Choices>
auto draw_from(const Choices& choices) {
  return choices[draw(0, static_cast<int>(std::size(choices)) - 1)];
}

/// Drops this case, and draws another in its place.
[[noreturn]] void discard_case();

}  // namespace bubblesim::testing
