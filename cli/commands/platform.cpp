#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/platform.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/units.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/request/resources.hpp"

namespace bubblesim::commands {
namespace {

/// By its host's name, or else its rank.
int gpu_called(const Platform& platform, const std::string& word, const Place& place) {
  const auto found = std::ranges::find(platform.gpus, word, &Gpu::host);
  if (found != platform.gpus.end()) return static_cast<int>(found - platform.gpus.begin());
  if (word.find_first_not_of("0123456789") == std::string::npos) {
    return static_cast<int>(parse_integer(word, 0, platform.gpu_count() - 1, place));
  }
  throw InputError(place, unknown_name("host", word, transformed(platform.gpus, &Gpu::host)));
}

std::vector<output::GpuPair> routes_asked(const Platform& platform, const Options& options) {
  std::vector<output::GpuPair> pairs;
  for (const auto& [name, text, place] : options.all("route")) {
    const std::vector<std::string> ends = split(text, ",");
    if (ends.size() != 2)
      throw InputError(place, fmt::format("{} is not two GPUs; write it like 0,8", in_quotes(text)));
    const int from = gpu_called(platform, ends[0], place);
    const int to = gpu_called(platform, ends[1], place);
    if (from == to) throw InputError(place, "nothing is sent from a GPU to itself; name two different ones");
    platform.check_route(from, to);
    pairs.emplace_back(from, to);
  }
  return pairs;
}

void list_platforms(const Options& options) {
  for (const char* name : {"link", "route"}) {
    if (options.has(name))
      throw InputError(options.place(name), "this needs a platform; name one after 'platform', or give --gpu");
  }
  if (options.enabled("json")) return output::print_json(output::platform_list_json());
  output::print(output::platform_list_text());
}

void show_platform(const Options& options) {
  if (!options.has("platform") && !has_cluster_options(options)) return list_platforms(options);
  const Platform platform = requested_platform(read_request(options, input_groups()));
  std::vector<output::GpuPair> pairs = routes_asked(platform, options);
  Engine engine(platform);
  if (pairs.empty()) pairs = output::typical_routes(platform, engine);

  if (options.enabled("json")) return output::print_json(output::platform_json(platform, engine, pairs));
  output::print(output::platform_text(platform, engine, pairs));
}

}  // namespace

frame::Command platform_command() {
  return {
      .name = "platform",
      .summary = "Show what is in a cluster, list the presets, or write a cluster's XML",
      .examples = {"bubblesim platform", "bubblesim platform a100-2x8-ethernet --link 'nic*=100Gbps' --route 0,8",
                   "bubblesim platform --gpu h100 --nodes 2 --nic-rate 25Gbps"},
      .arguments = {{"platform", "NAME|FILE", "A preset or a SimGrid platform XML file; without it, list the presets"}},
      .groups = {{"Options",
                  {*find_option(input_groups(), "link"),
                   {"route", "FROM,TO", "Show the route between these hosts or ranks, and not the typical ones", true},
                   json_option()}},
                 {"A cluster in flags, in place of a preset or a file", cluster_options()}},
      .run = show_platform,
      .subcommands = {generate_command(), import_command()}};
}

}  // namespace bubblesim::commands
