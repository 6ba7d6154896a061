#include "planners/model/lanes.hpp"

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace bubblesim::model {

Lanes::Lanes(const std::vector<Demand>& demands, double negligible_seconds) : lanes_(demands.size()) {
  using Users = std::vector<std::pair<int, double>>;  // Lanes and their shares.
  std::map<int, Users> links;
  for (int lane = 0; lane < std::ssize(demands); ++lane) {
    const auto [transfer, seconds, opposite] = demands[lane];
    lanes_[lane].opposite = opposite;
    contended_ = contended_ || opposite >= 0;
    if (transfer == nullptr || seconds == 0) continue;
    for (const network::LinkLoad& load : transfer->loads)
      links[load.link].emplace_back(lane, load.seconds_per_byte / transfer->seconds_per_byte);
  }
  std::set<Users> distinct;
  for (const auto& [id, users] : links) {
    double shares = 0, all = 0, heaviest = 0;
    for (const auto& [lane, share] : users) {
      shares += share;
      all += share * demands[lane].seconds;
      heaviest = std::max(heaviest, share * demands[lane].seconds);
    }
    if (shares <= 1 || all - heaviest <= negligible_seconds || !distinct.insert(users).second) continue;
    for (const auto& [lane, share] : users) lanes_[lane].uses.push_back({static_cast<int>(demand_.size()), share});
    demand_.push_back(0);
    contended_ = true;
  }
}

void Lanes::reset() {
  invariant(busy_.empty(), "transfers were left in their lanes");
  for (Lane& lane : lanes_) lane.free = 0;
  std::ranges::fill(demand_, 0);
  now_ = 0;
}

void Lanes::add(int lane, const Entry& entry) {
  if (lanes_[lane].queue.empty()) busy_.push_back(lane);
  lanes_[lane].queue.push_back(entry);
}

void Lanes::set_flowing(Lane& lane, bool flowing) {
  lane.flowing = flowing;
  for (const Use& use : lane.uses) demand_[use.link] += flowing ? use.share : -use.share;
}

bool Lanes::gives_way(int index) const {
  const Lane& lane = lanes_[index];
  if (lane.flowing || lane.opposite < 0 || lanes_[lane.opposite].queue.empty()) return false;
  const Lane& other = lanes_[lane.opposite];
  return other.flowing ||
         std::pair(other.queue.front().ready, lane.opposite) < std::pair(lane.queue.front().ready, index);
}

std::optional<Lanes::Arrival> Lanes::next() {
  while (!busy_.empty()) {
    double wait = HUGE_VAL;
    int first = busy_.front();
    for (int index : busy_) {
      if (gives_way(index)) continue;
      Lane& lane = lanes_[index];
      lane.slowdown = 1;
      for (const Use& use : lane.uses) lane.slowdown = std::max(lane.slowdown, demand_[use.link]);
      const double own = lane.flowing ? lane.queue.front().flowing * lane.slowdown : lane.first_byte() - now_;
      if (own >= wait) continue;
      wait = own;
      first = index;
    }
    wait = std::max(wait, 0.0);
    now_ += wait;
    for (int index : busy_) {
      if (Lane& lane = lanes_[index]; lane.flowing) lane.queue.front().flowing -= wait / lane.slowdown;
    }
    Lane& lane = lanes_[first];
    set_flowing(lane, !lane.flowing);
    if (lane.flowing) continue;
    const Arrival arrival{first, lane.queue.front().tag, lane.free = now_};
    lane.queue.pop_front();
    if (lane.queue.empty()) std::erase(busy_, first);
    return arrival;
  }
  return std::nullopt;
}

}  // namespace bubblesim::model
