#include "sim/platform/host_links.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/platform/generator.hpp"

namespace bubblesim::platform {

HostLinks::HostLinks(const Platform& platform, std::vector<Link>& links) : platform_(platform) {
  for (int link = 0; link < std::ssize(links); ++link) declared_[links[link].id] = link;
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) {
    if (!platform.gpus[gpu].to_host.empty()) continue;
    const GpuProfile& profile = platform.profile(gpu);
    assumed_[gpu] = static_cast<int>(links.size());
    for (const char* direction : {"UP", "DOWN"}) {
      links.push_back(
          {.id = fmt::format("{}-to-host-{}_{}", profile.c2c ? "c2c" : "pcie", platform.gpus[gpu].host, direction),
           .rate = profile.host_rate,
           .latency = usual_intra_latency / 2,
           .estimated = true});
    }
  }
}

int HostLinks::declared_link(int gpu, const std::string& id, std::string_view direction) const {
  for (const std::string& name : {id, id + std::string(direction)}) {
    if (const auto found = declared_.find(name); found != declared_.end()) return found->second;
  }
  throw InputError({platform_.name, platform_.gpus[gpu].to_host_line, "<prop> to_host"},
                   fmt::format("there is no link {}; list the links from {} into its host memory, or remove the prop",
                               in_quotes(id), in_quotes(platform_.gpus[gpu].host)));
}

std::vector<int> HostLinks::path(int from, int to) const {
  const bool up = to == host_memory;
  const int gpu = up ? from : to;
  if (const auto own = assumed_.find(gpu); own != assumed_.end()) return {own->second + (up ? 0 : 1)};
  std::vector<int> links;
  for (const std::string& id : platform_.gpus[gpu].to_host)
    links.push_back(declared_link(gpu, id, up ? "_UP" : "_DOWN"));
  if (!up) std::ranges::reverse(links);
  return links;
}

}  // namespace bubblesim::platform
