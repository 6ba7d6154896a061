#include "study/request/resources.hpp"

#include <algorithm>

#include "sim/models/load.hpp"
#include "sim/platform/leave_out.hpp"
#include "sim/platform/profile_file.hpp"
#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::inline request {
namespace {

std::string resource_key(const Options& options, const OptionGroup& group) {
  std::string key;
  for (const Option& option : group.options) {
    for (const Given& value : options.all(option.name)) key += option.name + '=' + value.text + '\0';
  }
  return key;
}

}  // namespace

Outcome<Workload> requested_workload(const Request& request, int tp) {
  request.given.required("workload");
  for (const char* option : {"lora-targets", "lora-dropout"}) {
    if (request.has(option) && !request.has("lora"))
      throw InputError(request.place(option), "there are no adapters; add --lora RANK");
  }
  WorkloadRequest workload = request.workload;
  workload.tensor_parallel = tp;
  workload.place = request.place("workload");
  for (const Given& given : request.given) workload.places[given.name] = given.place;
  Outcome<Workload> loaded = load_workload(workload);
  if (loaded) std::ranges::for_each(workload_warnings(*loaded), warn_once);
  return loaded;
}

Platform requested_platform(const Request& request) {
  const auto& [source, cluster, links, stack, collectives, left_out, price] = request.platform;
  check_platform_choice(request);
  if (!source && !request.has("gpu") && cluster.gpu.empty())
    throw InputError("--platform is missing; add it, or describe a cluster with --gpu (--help has examples)");
  Platform platform = source ? load_platform(*source, request.place("platform")) : cluster_platform(request);
  for (Gpu& gpu : platform.gpus) gpu.price = price ? price : gpu.price;
  if (!left_out.empty()) platform::leave_out(left_out, request.place("leave-out"), platform);
  platform.link_overrides = links;
  platform.collectives = collectives;
  if (stack) {
    for (GpuProfile& type : platform.types) {
      platform::apply_stack(*stack, request.place("stack"), type);
      type.name += "+" + *stack;
      type.software.runtime_asked_for |= platform::is_built_in_stack(*stack);
    }
  }
  for (const std::string& note : platform.notes) warn_once(note);
  return platform;
}

Engine& Resources::engine(const Request& request) {
  std::unique_ptr<Engine>& engine = engines_[resource_key(request.given, platform_options())];
  if (!engine) engine = std::make_unique<Engine>(requested_platform(request));
  return *engine;
}

const Outcome<Workload>& Resources::workload(const Request& request, int tp) {
  const std::pair key(resource_key(request.given, workload_options()) + (request.workload.inference ? "infer" : ""),
                      tp);
  auto known = workloads_.find(key);
  if (known == workloads_.end()) known = workloads_.emplace(key, requested_workload(request, tp)).first;
  return known->second;
}

void Resources::trim() {
  constexpr std::size_t most_kept = 16;  // Each engine is a process.
  if (engines_.size() > most_kept) engines_.clear();
  if (workloads_.size() > most_kept) workloads_.clear();
}

}  // namespace bubblesim::inline request
