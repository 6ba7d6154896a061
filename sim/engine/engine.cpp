#include "sim/engine/engine.hpp"

#include <fmt/core.h>

#include <csignal>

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

Engine::Engine(const Platform& platform) : RoutedPlatform(platform) { start_worker(); }

Engine::~Engine() = default;

void Engine::start_worker() {
  worker_.reset();
  auto worker =
      std::make_unique<ChildProcess>([&](const Descriptor& socket) { engine::serve_engine(platform(), socket); });
  Channel channel(worker->socket());
  try {
    await_answer(channel);
    std::size_t count = 0;
    std::ptrdiff_t declared = 0;
    channel.receive(count, declared);
    std::vector<Link> links(count);
    for (Link& link : links) channel.receive(link.id, link.rate, link.latency, link.shared, link.estimated);
    if (links_.empty()) {
      assumed_links_.assign(links.begin() + declared, links.end());
      links_ = std::move(links);
      links_.resize(declared);  // Keeps room for the others.
    }
  } catch (const Channel::Closed&) {
    fail_if_killed(*worker);
    throw InputError({platform().name}, "SimGrid gave up on this platform; check its zones, gateways and routes");
  }
  worker_ = std::move(worker);
}

void Engine::list_assumed_links() {
  links_.insert(links_.end(), assumed_links_.begin(), assumed_links_.end());
  assumed_links_.clear();
}

template <class Exchange>
auto Engine::ask(const Exchange& exchange) {
  if (!worker_) start_worker();
  std::unique_ptr<ChildProcess> worker = std::move(worker_);
  Channel channel(worker->socket());
  auto answer = exchange(channel, *worker);
  worker_ = std::move(worker);
  return answer;
}

const Route& Engine::route(int from, int to) {
  const std::int64_t key = engine::route_key(from, to);
  if (const auto known = routes_.find(key); known != routes_.end()) return known->second;
  invariant(from != to, "a route needs two GPUs");
  platform().check_route(from, to);
  Route found = ask([&](Channel& channel, ChildProcess& worker) {
    Route route;
    try {
      channel.send(engine::Query::route, from, to);
      await_answer(channel);
      channel.receive(route.links, route.latency, route.rate);
    } catch (const Channel::Closed&) {
      fail_if_killed(worker);
      // SimGrid aborts or crashes on a missing route.
      throw engine::no_route(platform(), from, to);
    }
    return route;
  });
  if (from == host_memory || to == host_memory) list_assumed_links();
  return routes_.emplace(key, std::move(found)).first->second;
}

Timeline Engine::run(const TaskGraph& graph, Shortcuts shortcuts) {
  Timeline timeline;
  const auto exchange = [&](Channel& channel, ChildProcess& worker) {
    try {
      channel.send(engine::Query::run, shortcuts, graph.tasks, graph.patterns, graph.flows, graph.first_successor,
                   graph.successors);
      if (!await_answer(channel)) return false;
      channel.receive(timeline.spans, timeline.link_busy, timeline.makespan);
      return true;
    } catch (const Channel::Closed&) {
      throw std::runtime_error(fmt::format("the simulation's worker {}", worker.cause_of_death()));
    }
  };
  while (!ask(exchange)) start_worker();
  if (graph::has_host_copies(graph)) list_assumed_links();
  timeline.link_busy.resize(links_.size());
  return timeline;
}

}  // namespace bubblesim
