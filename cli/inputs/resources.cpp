#include "cli/inputs/resources.hpp"

#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/workload_options.hpp"
#include "sim/models/load.hpp"

namespace bubblesim {
namespace {

std::string resource_key(const Options& options, const OptionGroup& group) {
  std::string key;
  for (const Option& option : group.options) {
    for (const Options::Value& value : options.all(option.name)) key += option.name + '=' + value.text + '\0';
  }
  return key;
}

}  // namespace

Engine& Resources::engine(const Options& options) {
  static const OptionGroup group = platform_options();
  std::unique_ptr<Engine>& engine = engines_[resource_key(options, group)];
  if (!engine) engine = std::make_unique<Engine>(platform_from(options));
  return *engine;
}

const Outcome<Workload>& Resources::workload(const Options& options, int tp) {
  static const OptionGroup group = workload_options();
  const std::pair key(resource_key(options, group), tp);
  auto known = workloads_.find(key);
  if (known == workloads_.end()) known = workloads_.emplace(key, load_workload(workload_request(options, tp))).first;
  return known->second;
}

void Resources::trim() {
  constexpr std::size_t most_kept = 16;
  if (engines_.size() > most_kept) engines_.clear();
  if (workloads_.size() > most_kept) workloads_.clear();
}

}  // namespace bubblesim
