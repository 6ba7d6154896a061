#include "sim/engine/side_paths.hpp"

#include <fmt/core.h>

#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>

namespace bubblesim::engine {

/// No id in XML has a control character.
std::string SidePaths::fresh_name() { return fmt::format("\x01{}", names_++); }

simgrid::s4u::NetZone* SidePaths::add_zone() {
  const auto* top = simgrid::s4u::Engine::get_instance()->get_netzone_root()->get_impl();
  simgrid::s4u::NetZone* zone = simgrid::s4u::create_full_zone(fresh_name());
  zone->get_impl()->set_network_model(top->get_network_model());
  zone->get_impl()->set_cpu_pm_model(top->get_cpu_pm_model());
  zone->get_impl()->set_host_model(top->get_host_model());
  return zone;
}

simgrid::s4u::Link* SidePaths::add_link(double rate) { return add_zone()->create_link(fresh_name(), rate)->seal(); }

PathEnds SidePaths::add_path(const std::vector<simgrid::s4u::Link*>& links) {
  simgrid::s4u::NetZone* zone = add_zone();
  const PathEnds ends{zone->create_host(fresh_name(), 1.0), zone->create_host(fresh_name(), 1.0)};
  zone->add_route(ends.from->get_netpoint(), ends.to->get_netpoint(), nullptr, nullptr,
                  std::vector<simgrid::s4u::LinkInRoute>(links.begin(), links.end()), false);
  zone->seal();
  return ends;
}

}  // namespace bubblesim::engine
