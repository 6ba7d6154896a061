#include "planners/costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "sim/graph/graph_builder.hpp"

namespace bubblesim {

JobCosts::JobCosts(const Workload& workload, Engine& engine, const Settings& settings, std::optional<int> replica)
    : workload_(workload),
      engine_(engine),
      settings_(settings),
      first_replica_(replica.value_or(0)),
      end_replica_(replica ? *replica + 1 : settings.dp),
      usable_(settings.pp, HUGE_VAL),
      all_reduces_(settings.pp) {
  struct Timed {
    std::vector<LayerTime> layers;
    double total = 0;
  };
  std::map<std::vector<int>, Timed> known;
  std::vector<double> replica_totals(settings.dp);
  for (int device = 0; device < settings.pp; ++device) {
    const Timed* slowest = nullptr;
    Worker slowest_worker;
    for (int r = first_replica_; r < end_replica_; ++r) {
      const auto [entry, fresh] = known.try_emplace(types_of(worker(device, r)));
      Timed& timed = entry->second;
      if (fresh) {
        timed.layers = compute_times(entry->first);
        for (const LayerTime& time : timed.layers) timed.total += time.forward + time.backward();
      }
      for (int type : entry->first) {
        usable_[device] =
            std::min(usable_[device], settings.reserve.usable(engine.platform().types[type].memory_bytes));
      }
      replica_totals[r] += timed.total;
      if (slowest != nullptr && timed.total <= slowest->total) continue;
      slowest = &timed;
      slowest_worker = worker(device, r);
    }
    invariant(slowest != nullptr, "a job has no replica");
    add_device(slowest_worker, slowest->layers);
  }
  slowest_replica_ =
      static_cast<int>(std::max_element(replica_totals.begin(), replica_totals.end()) - replica_totals.begin());
}

Worker JobCosts::worker(int device, int replica) const {
  return {first_gpu(settings_.layout, settings_.pp, settings_.dp, settings_.tp, replica, device), settings_.tp, device,
          replica};
}

std::vector<int> JobCosts::types_of(const Worker& worker) const {
  std::set<int> types;
  for (int rank = 0; rank < worker.gpus; ++rank) types.insert(engine_.platform().gpus[worker.first_gpu + rank].type);
  return {types.begin(), types.end()};
}

std::vector<LayerTime> JobCosts::compute_times(const std::vector<int>& types) const {
  std::vector<LayerTime> times(workload_.layers.size());
  for (int type : types) {
    for (int layer = 0; layer < workload_.layer_count(); ++layer) {
      times[layer] = slower_of(times[layer],
                               layer_time(workload_, layer, engine_.platform().types[type], settings_.microbatch_size));
    }
  }
  return times;
}

std::vector<double> JobCosts::collective_times(const Worker& worker) const {
  std::vector<double> seconds(2 * workload_.layers.size());
  if (worker.gpus == 1) return seconds;
  GraphBuilder builder(engine_, {worker});
  for (int layer = 0; layer < workload_.layer_count(); ++layer) {
    for (const LayerCollective& collective : workload_.layers[layer].collectives) {
      seconds[2 * layer + (collective.backward ? 1 : 0)] += builder.fold_collective(
          builder.pattern_inside(collective.kind, 0), collective.bytes * settings_.microbatch_size);
    }
  }
  return seconds;
}

void JobCosts::add_device(const Worker& worker, std::vector<LayerTime> times) {
  Speed speed{types_of(worker), collective_times(worker), std::move(times)};
  const auto same = std::find_if(speeds_.begin(), speeds_.end(), [&](const Speed& other) {
    return other.types == speed.types && other.collectives == speed.collectives;
  });
  speed_of_.push_back(static_cast<int>(same - speeds_.begin()));
  if (same != speeds_.end()) return;
  for (std::size_t layer = 0; layer < speed.layers.size(); ++layer) {
    speed.layers[layer].forward += speed.collectives[2 * layer];
    speed.layers[layer].input_grad += speed.collectives[2 * layer + 1];
  }
  speed.recomputed.resize(speed.layers.size());
  speeds_.push_back(std::move(speed));
}

double JobCosts::recompute_seconds(int device, int layer, const Recompute& recompute) const {
  if (!recompute.any()) return 0;
  const Speed& speed = speeds_[speed_of_[device]];
  for (const auto& [known, seconds] : speed.recomputed[layer]) {
    if (known == recompute) return seconds;
  }
  double seconds = 0;
  for (int type : speed.types) {
    seconds = std::max(seconds, recompute_time(workload_, layer, recompute, engine_.platform().types[type],
                                               settings_.microbatch_size));
  }
  if (seconds > 0 && recompute.whole) seconds += speed.collectives[2 * layer];
  speed.recomputed[layer].emplace_back(recompute, seconds);
  return seconds;
}

double JobCosts::optimizer_seconds(int device, double parameters) const {
  double seconds = 0;
  for (int type : speeds_[speed_of_[device]].types) {
    seconds = std::max(seconds, optimizer_time(workload_, parameters, engine_.platform().types[type]));
  }
  return seconds;
}

const Hop& JobCosts::hop(int from, int to) const {
  if (const auto known = hops_.find({from, to}); known != hops_.end()) return known->second;
  Hop cost;
  std::map<int, int> flows;
  for (int replica = first_replica_; replica < end_replica_; ++replica) {
    for (int rank = 0; rank < settings_.tp; ++rank) {
      const Route& route = engine_.route(worker(from, replica).first_gpu + rank, worker(to, replica).first_gpu + rank);
      cost.latency = std::max(cost.latency, route.latency);
      for (int id : route.links) {
        const Link& link = engine_.links()[id];
        const double seconds = (link.shared ? ++flows[id] : 1) / link.rate;
        if (seconds > cost.seconds_per_byte) cost = {cost.latency, seconds, link.shared ? id : -1};
      }
    }
  }
  return hops_[{from, to}] = cost;
}

const Hop& JobCosts::all_reduce(int device) const {
  std::optional<Hop>& known = all_reduces_[device];
  if (known) return *known;
  if (settings_.dp == 1) return known.emplace();
  std::vector<Worker> workers;
  workers.reserve(settings_.dp);
  for (int replica = 0; replica < settings_.dp; ++replica) workers.push_back(worker(device, replica));
  std::vector<int> members(settings_.dp);
  std::iota(members.begin(), members.end(), 0);
  GraphBuilder builder(engine_, std::move(workers));
  const int id = builder.pattern_across(Collective::all_reduce, members);
  const Pattern& pattern = builder.graph().patterns[id];
  const bool shared = pattern.slowest_link >= 0 && engine_.links()[pattern.slowest_link].shared;
  return known.emplace(Hop{pattern.latency, pattern.seconds_per_byte, shared ? pattern.slowest_link : -1});
}

}  // namespace bubblesim
