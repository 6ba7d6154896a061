#include "sim/lower/rendezvous.hpp"

#include <algorithm>

namespace bubblesim::lower {
namespace {

/// Plays the orders slot by slot. Gap g of a device lies before its step g. It holds the sends of step g - 1 and the
/// receives that step g needs, and the device leaves it once all of them have met their other end.
class RendezvousWalk {
 public:
  /// With `eager`, a device in a gap takes any message that is offered. Otherwise it takes one early only to break a
  /// deadlock.
  RendezvousWalk(const Orders& orders, const std::vector<Message>& messages, bool eager)
      : posted(messages.size(), -1), orders_(orders), messages_(messages), eager_(eager), devices_(orders.size()) {
    for (std::size_t d = 0; d < orders.size(); ++d) devices_[d].gaps.resize(orders[d].size() + 1);
    for (int m = 0; m < std::ssize(messages); ++m) {
      devices_[messages[m].from_device].gaps[messages[m].sent_by + 1].push_back(m);
      devices_[messages[m].send->to_device].gaps[messages[m].needed_by].push_back(m);
    }
    for (std::size_t finished = 0; finished < devices_.size();) {
      for (int device = 0; device < device_count(); ++device) offer(device);
      bool moving = false;
      for (int device = 0; device < device_count(); ++device) {
        if (in_gap(device) && first_unmet(device) < 0) {
          finished += leave_gap(device) ? 1 : 0;
          moving = true;
        }
        moving = moving || devices_[device].busy_until > slots;
      }
      if (moving) {
        ++slots;
      } else {
        meet(message_to_post());
        deadlocked = true;
      }
    }
  }

  std::vector<int> posted;  ///< Per message, the receiver's gap in which it met.
  std::int64_t slots = 0;
  bool deadlocked = false;

 private:
  struct Device {
    std::vector<std::vector<int>> gaps;
    int at = 0;
    std::int64_t busy_until = 0;
  };

  int device_count() const { return static_cast<int>(devices_.size()); }
  bool done(int device) const { return devices_[device].at == std::ssize(devices_[device].gaps); }
  bool in_gap(int device) const { return !done(device) && devices_[device].busy_until <= slots; }
  const std::vector<int>& gap_of(int device) const { return devices_[device].gaps[devices_[device].at]; }
  int receiver_at(int m) const { return devices_[messages_[m].send->to_device].at; }
  void meet(int m) { posted[m] = receiver_at(m); }

  void offer(int device) {
    if (!in_gap(device)) return;
    for (int m : gap_of(device)) {
      if (posted[m] >= 0 || messages_[m].from_device != device || !in_gap(messages_[m].send->to_device)) continue;
      if (eager_ || receiver_at(m) == messages_[m].needed_by) meet(m);
    }
  }

  /// True if it was the device's last.
  bool leave_gap(int device) {
    const int step = devices_[device].at++;
    if (done(device)) return true;
    devices_[device].busy_until = slots + (orders_[device][step].kind == ActionKind::backward ? 2 : 1);
    return false;
  }

  int first_unmet(int device) const {
    const std::vector<int>& gap = gap_of(device);
    const auto found = std::ranges::find_if(gap, [&](int m) { return posted[m] < 0; });
    return found == gap.end() ? -1 : *found;
  }

  int awaited_by(int device) const {
    const Message& message = messages_[first_unmet(device)];
    return message.from_device == device ? message.send->to_device : message.from_device;
  }

  /// Of the sends on a cycle of waiting devices, the one whose receive has to move the least.
  int message_to_post() const {
    int device = 0;
    while (done(device)) ++device;
    for (int hop = 0; hop < device_count(); ++hop) device = awaited_by(device);
    const int start = device;
    int chosen = -1;
    const auto distance = [&](int m) { return messages_[m].needed_by - receiver_at(m); };
    do {
      const int m = first_unmet(device);
      if (messages_[m].from_device == device && (chosen < 0 || distance(m) < distance(chosen))) chosen = m;
      device = awaited_by(device);
    } while (device != start);
    invariant(chosen >= 0, "checked orders deadlock on receives alone");
    return chosen;
  }

  const Orders& orders_;
  const std::vector<Message>& messages_;
  bool eager_;
  std::vector<Device> devices_;
};

}  // namespace

void post_receives(const Orders& orders, std::vector<Message>& messages) {
  const RendezvousWalk sparing(orders, messages, false);
  if (!sparing.deadlocked) return;
  const RendezvousWalk eager(orders, messages, true);
  const std::vector<int>& posted = eager.slots < sparing.slots ? eager.posted : sparing.posted;
  for (std::size_t m = 0; m < messages.size(); ++m) messages[m].posted_before = posted[m];
}

}  // namespace bubblesim::lower
