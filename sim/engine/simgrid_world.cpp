#include "sim/engine/simgrid_world.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <span>
#include <unordered_map>
#include <unordered_set>

// Needs the macros of the headers above.
#include <simgrid/version.h>

#include "sim/core/descriptor.hpp"
#include "sim/core/ranges.hpp"
#include "sim/engine/side_paths.hpp"
#include "sim/engine/worker.hpp"
#include "sim/platform/host_links.hpp"

namespace bubblesim::engine {
namespace {

namespace s4u = simgrid::s4u;
using simgrid::kernel::timer::Timer;

// SimGrid's clock never goes back, and a double rounds more coarsely as it grows. Between two powers of two, though,
// it rounds alike from every whole second. Runs that stay in this range therefore repeat exactly, at 15 ps.
constexpr double first_second = 0x1p16;
constexpr double last_second = 0x1p17;

void configure_simgrid() {
  s4u::Engine::set_config("network/model:CM02");
  s4u::Engine::set_config("network/crosstraffic:0");
  s4u::Engine::set_config("network/TCP-gamma:1e300");
  s4u::Engine::set_config(SIMGRID_VERSION >= 33300 ? "precision/timing:1e-12" : "surf/precision:1e-12");
}

void load_xml(s4u::Engine& engine, const Platform& platform) {
  const Descriptor file(memfd_create("platform", 0));
  if (!file || !file.write_all(platform.xml)) throw std::runtime_error("cannot hand the platform to SimGrid");
  const std::string path = fmt::format("/proc/self/fd/{}", file.get());
  try {
    engine.load_platform(path);
    engine.seal_platform();
  } catch (const std::exception& error) {
    std::string message = error.what();
    if (const std::size_t at = message.find(path); at != std::string::npos)
      message.replace(at, path.size(), platform.name);
    throw InputError({platform.name}, "SimGrid refuses this platform: " + message);
  }
}

void override_rate(const LinkOverride& change, std::vector<Link>& links, std::ptrdiff_t declared) {
  bool matched = false;
  for (Link& link : links) {
    if (fnmatch(change.glob.c_str(), link.id.c_str(), 0) != 0 &&
        fnmatch(change.glob.c_str(), link.declared_id().c_str(), 0) != 0)
      continue;
    link.rate = change.rate;
    link.estimated = false;
    matched = true;
  }
  if (matched) return;
  std::vector<std::string> ids;
  for (const Link& link : std::span(links).first(declared)) {
    if (ids.empty() || ids.back() != link.declared_id()) ids.push_back(link.declared_id());
  }
  throw InputError(change.place, "matches nothing: " + unknown_name("link", change.glob, ids));
}

}  // namespace

struct SimGridWorld::State {
  const Platform& platform;
  s4u::Engine engine{"bubblesim"};
  std::vector<s4u::Host*> hosts;
  std::vector<Link> links;
  std::unordered_map<const s4u::Link*, int> link_index;
  std::unordered_map<std::int64_t, Route> routes;

  std::ptrdiff_t declared_links = 0;
  std::vector<s4u::Link*> simgrid_links;  ///< By index. An assumed link is null until a flow crosses it.
  std::optional<platform::HostLinks> host_links;
  SidePaths side_paths;
  std::map<std::vector<int>, PathEnds> side_ends;  ///< By their links.

  const Listener* listener = nullptr;
  double origin = 0;
  Timer* alarm = nullptr;
  Nanoseconds alarm_time = 0;
  std::unordered_map<const s4u::Activity*, std::pair<s4u::CommPtr, int>> flowing;
  std::vector<s4u::CommPtr> ended;  ///< A Comm must outlive its callback.

  std::vector<int> path_between_gpus(int from, int to) const {
    std::vector<s4u::Link*> crossed;
    try {
      hosts[from]->route_to(hosts[to], crossed, nullptr);
    } catch (const std::exception&) {
      crossed.clear();
    }
    if (crossed.empty()) throw no_route(platform, from, to);
    return transformed(crossed, [&](const s4u::Link* link) { return link_index.at(link); });
  }

  Route route_over(const std::vector<int>& path) const {
    Route route{.links = path, .rate = HUGE_VAL};
    for (const int index : path) {
      const Link& crossed = links[index];
      const auto crossings = crossed.shared ? std::ranges::count(path, index) : 1;
      route.latency += crossed.latency;
      route.rate = std::min(route.rate, crossed.rate / static_cast<double>(crossings));
    }
    return route;
  }

  PathEnds ends_of(const Flow& flow, const Route& route) {
    const std::int64_t key = route_key(flow.from, flow.to);
    if (flow.from != host_memory && flow.to != host_memory && &route == &routes.at(key))
      return {hosts[flow.from], hosts[flow.to]};
    const auto [known, fresh] = side_ends.try_emplace(route.links);
    if (!fresh) return known->second;
    std::vector<s4u::Link*> path;
    for (const int index : route.links) {
      if (simgrid_links[index] == nullptr) simgrid_links[index] = side_paths.add_link(links[index].rate);
      path.push_back(simgrid_links[index]);
    }
    return known->second = side_paths.add_path(path);
  }

  void end_flow(const s4u::Activity& activity) {
    const auto flow = flowing.find(&activity);
    if (flow == flowing.end()) return;
    const int tag = flow->second.second;
    ended.push_back(std::move(flow->second.first));
    flowing.erase(flow);
    listener->flow_ended(tag, to_nanoseconds(s4u::Engine::get_clock() - origin));
  }
};

SimGridWorld::SimGridWorld(const Platform& platform) : state_(new State{platform}) {
  State& state = *state_;
  configure_simgrid();
  load_xml(state.engine, platform);
  for (const Gpu& gpu : platform.gpus) state.hosts.push_back(state.engine.host_by_name(gpu.host));

  std::vector<s4u::Link*> links = state.engine.get_all_links();
  std::erase_if(links, [](const s4u::Link* link) { return link->get_name() == "__loopback__"; });
  for (const s4u::Link* link : links) {
    state.link_index[link] = static_cast<int>(state.links.size());
    state.links.push_back({link->get_name(), link->get_bandwidth(), link->get_latency(),
                           link->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE});
  }
  const std::unordered_set<std::string_view> estimated(platform.estimated_links.begin(),
                                                       platform.estimated_links.end());
  for (Link& link : state.links) link.estimated = estimated.contains(link.declared_id());
  state.declared_links = std::ssize(links);
  state.host_links.emplace(platform, state.links);
  for (const LinkOverride& change : platform.link_overrides) override_rate(change, state.links, state.declared_links);
  state.simgrid_links = links;
  state.simgrid_links.resize(state.links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i]->set_bandwidth(state.links[i].rate);
    links[i]->set_latency(0.0);  // SimGrid would weight each flow's share by 1 / latency.
  }
  s4u::Comm::on_completion_cb([&state](const s4u::Activity& activity) { state.end_flow(activity); });
}

SimGridWorld::~SimGridWorld() = default;

const std::vector<Link>& SimGridWorld::links() const { return state_->links; }

std::ptrdiff_t SimGridWorld::declared_links() const { return state_->declared_links; }

const Platform& SimGridWorld::platform() const { return state_->platform; }

const Route& SimGridWorld::route(int from, int to) {
  State& state = *state_;
  const std::int64_t key = route_key(from, to);
  if (const auto known = state.routes.find(key); known != state.routes.end()) return known->second;
  const bool copy = from == host_memory || to == host_memory;
  const std::vector<int> path = copy ? state.host_links->path(from, to) : state.path_between_gpus(from, to);
  return state.routes[key] = state.route_over(path);
}

bool SimGridWorld::run(const Listener& listener) {
  State& state = *state_;
  state.listener = &listener;
  state.origin = std::max(first_second, std::floor(s4u::Engine::get_clock()) + 1);
  if (state.origin >= last_second) return false;
  wake_by(0);
  state.engine.run();
  return state.origin == first_second || s4u::Engine::get_clock() < last_second;
}

void SimGridWorld::wake_by(Nanoseconds time) {
  State& state = *state_;
  if (state.alarm != nullptr) {
    if (state.alarm_time <= time) return;
    state.alarm->remove();
  }
  state.alarm_time = time;
  state.alarm = Timer::set(std::max(state.origin + to_seconds(time), s4u::Engine::get_clock()), [&state] {
    state.alarm = nullptr;
    state.ended.clear();
    state.listener->wake(state.alarm_time);
  });
}

void SimGridWorld::start_flow(const Flow& flow, const Route& route, double bytes, int tag) {
  State& state = *state_;
  // A flow of no bytes would never start.
  const auto whole_bytes = static_cast<std::uint64_t>(std::max(1.0, std::round(bytes)));
  const PathEnds ends = state.ends_of(flow, route);
  s4u::CommPtr comm = s4u::Comm::sendto_async(ends.from, ends.to, whole_bytes);
  const s4u::Activity* key = comm.get();
  state.flowing.try_emplace(key, std::move(comm), tag);
}

}  // namespace bubblesim::engine
