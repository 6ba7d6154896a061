#include "sim/engine/engine.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "sim/core/child_process.hpp"
#include "sim/engine/worker.hpp"
#include "sim/graph/carried_bytes.hpp"

namespace bubblesim {
namespace {

/// False if the worker is exhausted.
bool await_answer(Channel& channel) {
  engine::Reply reply{};
  channel.receive(reply);
  if (reply == engine::Reply::done || reply == engine::Reply::exhausted) return reply == engine::Reply::done;
  std::string message;
  channel.receive(message);
  if (reply == engine::Reply::refused) throw InputError(message);
  throw std::runtime_error(message);
}

/// A worker that was killed from outside, as when memory runs out, says nothing about the input.
void fail_if_killed(ChildProcess& worker) {
  const std::string cause = worker.cause_of_death();
  if (worker.signal() == SIGKILL || worker.signal() == SIGTERM)
    throw std::runtime_error("the simulation's worker " + cause);
}

}  // namespace

/// The workers that are free. A place without a process gets one when it is next taken.
struct Engine::Crew {
  struct Place {
    std::unique_ptr<ChildProcess> process;
    std::thread::id parent = std::this_thread::get_id();  ///< The process ends with this thread.
  };

  Place take() {
    std::unique_lock lock(mutex);
    freed.wait(lock, [&] { return !free.empty(); });
    Place place = std::move(free.back());
    free.pop_back();
    return place;
  }

  void give_back(Place place) {
    const std::lock_guard lock(mutex);
    free.push_back(std::move(place));
    freed.notify_one();
  }

  std::mutex mutex;
  std::condition_variable freed;
  std::vector<Place> free;
};

Engine::Engine(const Platform& platform) : Engine(Platform(platform)) {}

Engine::Engine(Platform&& platform) : RoutedPlatform(std::move(platform)), crew_(std::make_unique<Crew>()) {
  set_concurrency(1);
}

Engine::~Engine() = default;

void Engine::set_concurrency(int runs) {
  std::vector<Crew::Place>& places = crew_->free;
  std::erase_if(places, [](const Crew::Place& place) { return place.parent != std::this_thread::get_id(); });
  places.resize(runs);
  for (Crew::Place& place : places) {
    if (!place.process) place.process = start_worker();
  }
}

std::unique_ptr<ChildProcess> Engine::start_worker() {
  malloc_trim(0);  // What reading a large platform has freed would count in both processes.
  auto worker =
      std::make_unique<ChildProcess>([&](const Descriptor& socket) { engine::serve_engine(platform(), socket); });
  Channel channel(worker->socket());
  try {
    await_answer(channel);
    std::ptrdiff_t declared = 0;
    std::vector<engine::LinkHead> heads;
    std::string ids;
    channel.receive(declared, heads, ids);
    if (!links_.empty()) return worker;
    links_.reserve(heads.size());  // References stay valid when the assumed links join them.
    std::size_t start = 0;
    for (const auto& [length, rate, latency, shared, estimated] : heads) {
      (std::ssize(links_) < declared ? links_ : assumed_links_)
          .push_back({ids.substr(start, length), rate, latency, shared, estimated});
      start += length;
    }
  } catch (const Channel::Closed&) {
    fail_if_killed(*worker);
    throw InputError({platform().name}, "SimGrid gave up on this platform; check its zones, gateways and routes");
  }
  return worker;
}

void Engine::list_assumed_links() {
  if (assumed_links_.empty()) return;
  links_.insert(links_.end(), assumed_links_.begin(), assumed_links_.end());
  assumed_links_.clear();
}

template <class Exchange>
bool Engine::ask(const Exchange& exchange) {
  Crew::Place place = crew_->take();
  try {
    if (!place.process) place = {start_worker()};
    Channel channel(place.process->socket());
    const bool answered = exchange(channel, *place.process);
    crew_->give_back(answered ? std::move(place) : Crew::Place{});
    return answered;
  } catch (...) {
    crew_->give_back({});
    throw;
  }
}

const Route* Engine::known_route(int from, int to) const {
  const std::shared_lock lock(routes_mutex_);
  const auto known = routes_.find(engine::route_key(from, to));
  return known == routes_.end() ? nullptr : &known->second;
}

void Engine::fetch_routes(const std::vector<Flow>& pairs) {
  std::vector<engine::RouteHead> heads;
  std::vector<int> links;
  ask([&](Channel& channel, ChildProcess& worker) {
    try {
      channel.send(engine::Query::routes, pairs);
      await_answer(channel);
      channel.receive(heads, links);
    } catch (const Channel::Closed&) {
      fail_if_killed(worker);
      // SimGrid aborts or crashes on a missing route.
      throw engine::no_route(platform(), pairs.front().from, pairs.front().to);
    }
    return true;
  });
  const std::unique_lock lock(routes_mutex_);
  auto first = links.begin();
  for (std::size_t index = 0; index < pairs.size(); first += heads[index++].links) {
    const auto [count, latency, rate] = heads[index];
    routes_.try_emplace(engine::route_key(pairs[index].from, pairs[index].to),
                        Route{{first, first + count}, latency, rate});
  }
}

const Route& Engine::route(int from, int to) {
  if (const Route* known = known_route(from, to)) return *known;
  invariant(from != to, "a route needs two GPUs");
  platform().check_route(from, to);
  fetch_routes({{from, to}});
  if (from == host_memory || to == host_memory) list_assumed_links();
  return *known_route(from, to);
}

void Engine::prepare_routes(const std::vector<Flow>& flows) {
  std::vector<Flow> unknown;
  try {
    for (const Flow& flow : flows) {
      if (flow.from == host_memory || flow.to == host_memory || known_route(flow.from, flow.to) != nullptr) continue;
      platform().check_route(flow.from, flow.to);
      unknown.push_back(flow);
    }
    if (!unknown.empty()) fetch_routes(unknown);
  } catch (const InputError&) {
    return;  // `route` names the pair that has none, if it is ever asked for.
  }
}

Timeline Engine::run(const TaskGraph& graph, Shortcuts shortcuts) {
  Timeline timeline;
  const auto exchange = [&](Channel& channel, ChildProcess& worker) {
    try {
      channel.send(engine::Query::run, shortcuts, graph.tasks, graph.patterns, graph.flows, graph.first_successor,
                   graph.successors, graph.twins.patterns, graph.twins.flows, graph.twins.links);
      if (!await_answer(channel)) return false;
      channel.receive(timeline.spans, timeline.link_busy, timeline.makespan);
      return true;
    } catch (const Channel::Closed&) {
      throw std::runtime_error(fmt::format("the simulation's worker {}", worker.cause_of_death()));
    }
  };
  while (!ask(exchange)) {
  }
  if (graph::has_host_copies(graph)) list_assumed_links();
  timeline.link_busy.resize(links_.size());
  return timeline;
}

}  // namespace bubblesim
