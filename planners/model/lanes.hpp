#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "sim/network/transfer.hpp"

namespace bubblesim::model {

/// Queues of transfers that compete for links, as a fluid. A lane runs its transfers in turn, and is slowed by the
/// demand of all lanes on the most oversubscribed of its links.
class Lanes {
 public:
  struct Demand {
    const network::Transfer* transfer = nullptr;  ///< Tells which links the lane uses; null for none.
    double seconds = 0;                           ///< For which it flows in all, alone.
    int opposite = -1;  ///< The lane with which it takes turns, by when their transfers are ready.
  };
  struct Entry {
    double ready = 0;
    double latency = 0;  ///< Holds up the lane, and no link.
    double flowing = 0;
    int tag = 0;
  };
  struct Arrival {
    int lane = 0, tag = 0;
    double time = 0;
  };

  /// Leaves out links on which the lanes could cost each other no more than `negligible_seconds`.
  Lanes(const std::vector<Demand>& demands, double negligible_seconds);

  bool contended() const { return contended_; }
  bool contended(int lane) const { return !lanes_[lane].uses.empty() || lanes_[lane].opposite >= 0; }
  /// Sets the clock back to 0, once `next` has run out.
  void reset();

  void add(int lane, const Entry& entry);

  /// Runs the clock to the next end of a transfer. All that are ready before then must have been added.
  std::optional<Arrival> next();

 private:
  struct Use {
    int link = 0;
    double share = 0;  ///< Of the link's rate, when the lane is alone.
  };
  struct Lane {
    std::vector<Use> uses;
    std::deque<Entry> queue;
    double free = 0;  ///< When its last transfer ended.
    bool flowing = false;
    double slowdown = 1;
    int opposite = -1;

    double first_byte() const { return std::max(free, queue.front().ready) + queue.front().latency; }
  };

  void set_flowing(Lane& lane, bool flowing);
  bool gives_way(int index) const;

  std::vector<Lane> lanes_;
  std::vector<int> busy_;       ///< Lanes with a queue.
  std::vector<double> demand_;  ///< Per link, the shares of the lanes that flow.
  bool contended_ = false;
  double now_ = 0;
};

}  // namespace bubblesim::model
