#include "sim/importer/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::importer {
namespace {

constexpr double small_bytes = 1 << 20;

/// The quickest row, if it is small enough to show what any size takes. The first often includes some warming up.
std::optional<std::size_t> latency_row(const NcclLog& log) {
  const auto quickest = std::ranges::min_element(log.rows, {}, &NcclLog::Row::seconds);
  if (quickest->bytes > small_bytes) return std::nullopt;
  return quickest - log.rows.begin();
}

/// The median, over the rows that take hardly longer than the quickest, of what the replay leaves unexplained.
double missing_latency(const NcclLog& log, const Replay& replay, std::size_t quickest) {
  std::vector<double> missing;
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    if (log.rows[i].seconds <= 1.25 * log.rows[quickest].seconds)
      missing.push_back(log.rows[i].seconds - replay.seconds[i]);
  }
  std::ranges::sort(missing);
  return missing[missing.size() / 2];
}

/// Whether the last step in size gained much more than the model expects.
bool still_rising(const NcclLog& log, const Replay& replay) {
  constexpr double clear_gain = 1.15;
  const auto last =
      std::ranges::lower_bound(log.rows, log.rows.back().bytes, {}, &NcclLog::Row::bytes) - log.rows.begin();
  const auto excess = [&](std::ptrdiff_t row) { return log.rows[row].seconds / replay.seconds[row]; };
  return last > 0 && excess(last - 1) > clear_gain * excess(last);
}

}  // namespace

double slowdown(const NcclLog& log, const Replay& replay) {
  const std::optional<std::size_t> quickest = latency_row(log);
  const double measured_start = quickest ? log.rows[*quickest].seconds : replay.latency;
  const double replayed_start = quickest ? replay.seconds[*quickest] : replay.latency;
  double measured = 0;
  double replayed = 0;
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    const double weight = std::pow(log.rows[i].bytes / log.rows.back().bytes, 2);
    measured += weight * (log.rows[i].seconds - measured_start);
    replayed += weight * (replay.seconds[i] - replayed_start);
  }
  const NcclLog::Row& largest = log.rows.back();
  if (largest.bytes < small_bytes || largest.seconds < 2 * measured_start || measured <= 0 || replayed <= 0) {
    throw InputError({log.file}, "these sizes are too small to show a rate; run the test with -b 8 -e 1G -f 2");
  }
  return replayed / measured;
}

RateFit fit_rate(ClusterDraft& cluster, const PlacedLog& placed, LinkKind target, const std::set<LinkKind>& settled) {
  constexpr int most_steps = 40;
  constexpr double tolerance = 1e-4;
  constexpr double least_rate = 1e3, most_rate = 1e14;
  // A time is at most proportional to its bottleneck's 1 / rate, so steps from below do not pass the answer.
  const NcclLog::Row& largest = placed.log().rows.back();
  cluster.given_rate(target) = std::clamp(largest.bytes / largest.seconds / 1e3, least_rate, most_rate);
  RateFit fit;
  LinkKind moved = target;
  for (int step = 0; step < most_steps; ++step) {
    const Replay replay = placed.replay(cluster);
    const double factor = slowdown(placed.log(), replay);
    if (std::abs(factor - 1) < tolerance) break;
    if (factor > 1) moved = replay.busiest.front();
    if (moved != target && settled.contains(moved)) {
      fit.blocked = moved;
      break;
    }
    if (moved != target) fit.raised.insert(moved);
    cluster.given_rate(moved) = std::clamp(factor * cluster.rate(moved), least_rate, most_rate);
  }
  return fit;
}

std::optional<double> fit_latency(ClusterDraft cluster, const PlacedLog& placed, bool between_nodes) {
  constexpr int most_steps = 5;
  constexpr double tolerance = 0.01;
  const NcclLog& log = placed.log();
  const std::optional<std::size_t> quickest = latency_row(log);
  // The small sizes of these are mostly the cost of starting messages, which a link would charge to each hop of a ring.
  if (!quickest || log.test == NcclTest::sendrecv || log.test == NcclTest::alltoall) return std::nullopt;
  const double inside = cluster.spec.intra_latency.value_or(platform::usual_intra_latency);
  const double usual = between_nodes ? std::max(platform::usual_network_latency, inside) : inside;
  const auto missing_at = [&](double latency) {
    (between_nodes ? cluster.spec.network_latency : cluster.spec.intra_latency) = latency;
    return missing_latency(log, placed.replay(cluster), *quickest);
  };
  const double close = tolerance * log.rows[*quickest].seconds;
  const double missing_at_usual = missing_at(usual);
  if (missing_at_usual < close) return std::nullopt;
  // Every algorithm pays the latency at least once.
  double added = missing_at_usual;
  for (int step = 0; step < most_steps; ++step) {
    const double missing = missing_at(usual + added);
    if (std::abs(missing) < close || missing >= missing_at_usual) break;
    added *= missing_at_usual / (missing_at_usual - missing);
  }
  return usual + added;
}

std::vector<std::string> fit_table(const NcclLog& log, const Replay& replay) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> lines{
      fmt::format("{:>10} {:>10} {:>10} {:>8}  {}", "size", "measured", "simulated", "error", "algorithm")};
  const std::size_t stride = (log.rows.size() + most_shown - 1) / most_shown;
  double errors = 0;
  double worst = 0;
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    const NcclLog::Row& row = log.rows[i];
    const double error = replay.seconds[i] / row.seconds - 1;
    errors += std::abs(error);
    worst = std::max(worst, std::abs(error));
    if ((log.rows.size() - 1 - i) % stride != 0) continue;
    lines.push_back(fmt::format("{:>10} {:>10} {:>10} {:>+7.1f}%  {}", format_memory(row.bytes),
                                format_seconds(row.seconds), format_seconds(replay.seconds[i]), 100 * error,
                                name_of(algorithm_names, replay.algorithms[i])));
  }
  lines.push_back(fmt::format("Over {}, the mean error is {} and the largest {}.", counted(std::ssize(log.rows), "row"),
                              format_percent(errors / std::ssize(log.rows)), format_percent(worst)));
  if (replay.algorithms.back() == Algorithm::direct) {
    lines.emplace_back("This test's small sizes are mostly the cost of starting messages, and are not fitted.");
  } else if (still_rising(log, replay)) {
    lines.emplace_back(
        "The rate still rises at the largest size, so this log gives only a lower bound; run larger sizes.");
  }
  return lines;
}

}  // namespace bubblesim::importer
