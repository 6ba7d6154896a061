#include "sim/lower/messages.hpp"

#include <algorithm>

namespace bubblesim {
namespace {

/// Plays the orders under `rendezvous`, without times. Gap g of a device lies before its step g. It holds the sends of
/// step g - 1 and the receives posted for step g, and the device leaves it once all of them have met their other end.
class RendezvousWalk {
 public:
  RendezvousWalk(const Plan& plan, std::vector<Message>& messages)
      : messages_(messages), gaps_(plan.pp()), at_(plan.pp()), met_(messages.size()) {
    for (int device = 0; device < plan.pp(); ++device) gaps_[device].resize(plan.orders[device].size() + 1);
    for (int m = 0; m < static_cast<int>(messages.size()); ++m) {
      gaps_[messages[m].from_device][messages[m].sent_by + 1].push_back(m);
      gaps_[messages[m].send->to_device][messages[m].posted_before].push_back(m);
    }
  }

  /// Whenever the devices are stuck, posts one receive in the gap where its device stands.
  void resolve_deadlocks() {
    while (!advance()) {
      const int m = message_to_post();
      messages_[m].posted_before = at_[messages_[m].send->to_device];
      met_[m] = true;
    }
  }

 private:
  int device_count() const { return static_cast<int>(at_.size()); }
  bool done(int device) const { return at_[device] == static_cast<int>(gaps_[device].size()); }

  bool meet(int m) {
    const Message& message = messages_[m];
    if (at_[message.from_device] == message.sent_by + 1 && at_[message.send->to_device] == message.posted_before)
      met_[m] = true;
    return met_[m];
  }

  /// True if every device reached its end.
  bool advance() {
    for (bool moved = true; moved;) {
      moved = false;
      for (int device = 0; device < device_count(); ++device) {
        for (; !done(device); ++at_[device], moved = true) {
          bool clear = true;
          for (int m : gaps_[device][at_[device]]) clear = meet(m) && clear;
          if (!clear) break;
        }
      }
    }
    for (int device = 0; device < device_count(); ++device) {
      if (!done(device)) return false;
    }
    return true;
  }

  std::vector<int> unmet(int device) const {
    std::vector<int> waiting = gaps_[device][at_[device]];
    std::erase_if(waiting, [&](int m) { return met_[m]; });
    return waiting;
  }

  int other_end(int m, int device) const {
    return messages_[m].from_device == device ? messages_[m].send->to_device : messages_[m].from_device;
  }

  /// Of the sends on a cycle of waiting devices, the one whose receive has to move the least.
  int message_to_post() const {
    int device = 0;
    while (done(device)) ++device;
    for (int hop = 0; hop < device_count(); ++hop) device = other_end(unmet(device).front(), device);
    const int start = device;
    int chosen = -1;
    const auto distance = [&](int m) { return messages_[m].posted_before - at_[messages_[m].send->to_device]; };
    do {
      const int m = unmet(device).front();
      if (messages_[m].from_device == device && (chosen < 0 || distance(m) < distance(chosen))) chosen = m;
      device = other_end(m, device);
    } while (device != start);
    invariant(chosen >= 0, "checked orders deadlock on receives alone");
    return chosen;
  }

  std::vector<Message>& messages_;
  std::vector<std::vector<std::vector<int>>> gaps_;
  std::vector<int> at_;
  std::vector<bool> met_;
};

}  // namespace

std::vector<Message> plan_messages(const Plan& plan, const Routing& routing, const ActionIndex& index) {
  std::vector<std::vector<const Send*>> sends(2 * plan.stages.size());
  for (const Send& send : routing.sends) sends[2 * send.stage + (send.backward ? 1 : 0)].push_back(&send);
  std::vector<Message> messages;
  messages.reserve(routing.sends.size() * plan.microbatches);
  for (int device = 0; device < plan.pp(); ++device) {
    for (int step = 0; step < static_cast<int>(plan.orders[device].size()); ++step) {
      const auto [kind, stage, microbatch] = plan.orders[device][step];
      if (kind == ActionKind::weight_grad) continue;
      for (const Send* send : sends[2 * stage + (kind == ActionKind::forward ? 0 : 1)]) {
        const int needed_by = index.step(send->first_user, microbatch, send->backward);
        messages.push_back({send, microbatch, device, step, needed_by,
                            index.step(send->last_user, microbatch, send->backward), needed_by});
      }
    }
  }
  if (plan.transfers == Transfers::rendezvous) RendezvousWalk(plan, messages).resolve_deadlocks();
  return messages;
}

}  // namespace bubblesim
