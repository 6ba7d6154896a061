#include "sim/engine/worker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "sim/core/text.hpp"
#include "sim/engine/execution.hpp"
#include "sim/engine/simgrid_world.hpp"

namespace bubblesim::engine {
namespace {

/// SimGrid's last words and core dumps would only hide the one-line error that the parent reports.
void silence_worker() {
  const Descriptor nothing(open("/dev/null", O_WRONLY));
  dup2(nothing.get(), STDOUT_FILENO);
  dup2(nothing.get(), STDERR_FILENO);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
}

void answer_request(SimGridWorld& world, Channel& channel) {
  Query query{};
  channel.receive(query);
  if (query == Query::routes) {
    std::vector<Flow> pairs;
    channel.receive(pairs);
    std::vector<RouteHead> heads;
    std::vector<int> links;
    for (const Flow& pair : pairs) {
      const Route& route = world.route(pair.from, pair.to);
      heads.push_back({std::ssize(route.links), route.latency, route.rate});
      links.insert(links.end(), route.links.begin(), route.links.end());
    }
    channel.send(Reply::done, heads, links);
    return;
  }
  Shortcuts shortcuts{};
  TaskGraph graph;
  channel.receive(shortcuts, graph.tasks, graph.patterns, graph.flows, graph.first_successor, graph.successors,
                  graph.twins.patterns, graph.twins.flows, graph.twins.links);
  if (const std::optional<Timeline> timeline = execute(graph, world, shortcuts)) {
    channel.send(Reply::done, timeline->spans, timeline->link_busy, timeline->makespan);
  } else {
    channel.send(Reply::exhausted);
  }
}

}  // namespace

InputError no_route(const Platform& platform, int from, int to) {
  const auto name = [&](int end) { return end == host_memory ? "host memory" : in_quotes(platform.gpus[end].host); };
  return {{platform.name}, fmt::format("no route from {} to {}; add one with at least one link", name(from), name(to))};
}

void serve_engine(const Platform& platform, const Descriptor& socket) {
  silence_worker();
  Channel channel(socket);
  try {
    // Never destroyed: the process ends with _exit, and SimGrid's teardown is slow.
    SimGridWorld& world = *new SimGridWorld(platform);
    std::signal(SIGINT, SIG_IGN);  // Ctrl-C is the parent's to handle.
    std::string ids;
    std::vector<LinkHead> heads;
    for (const Link& link : world.links()) {
      ids += link.id;
      heads.push_back({link.id.size(), link.rate, link.latency, link.shared, link.estimated});
    }
    channel.send(Reply::done, world.declared_links(), heads, ids);
    while (true) answer_request(world, channel);
  } catch (const InputError& error) {
    channel.send(Reply::refused, std::string(error.what()));
  } catch (const std::exception& error) {
    channel.send(Reply::failed, std::string("the simulation failed: ") + error.what());
  }
}

}  // namespace bubblesim::engine
