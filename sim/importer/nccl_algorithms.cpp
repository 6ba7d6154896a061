#include "sim/importer/nccl_algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::importer {
namespace {

/// NCCL_ALGO and the debug lines spell them differently, and older versions print a number.
struct Spelling {
  Algorithm algorithm;
  std::string_view setting, debug, number;
};
constexpr std::array<Spelling, 4> spellings{{{Algorithm::tree, "tree", "tree", "0"},
                                             {Algorithm::ring, "ring", "ring", "1"},
                                             {Algorithm::nvls, "nvls", "nvls", "4"},
                                             {Algorithm::nvls_tree, "nvlstree", "nvls_tree", "5"}}};

/// The list that holds for an all-reduce in a setting such as "ring,tree;allreduce:^nvls". "^" allows all.
std::string all_reduce_list(const std::string& setting) {
  std::string list = "^";
  for (const std::string& part : split(setting, ";")) {
    const std::vector<std::string> sides = split(part, ":");
    if (!part.empty() && (sides.size() == 1 || sides.front() == "allreduce")) list = sides.back();
  }
  return list;
}

std::string setting_of(const NcclRun& run, const std::string& name) {
  const auto found = run.settings.find(name);
  return found == run.settings.end() ? "" : found->second;
}

}  // namespace

std::vector<Algorithm> logged_algorithms(const NcclRun& run, double bytes, const std::string& file) {
  const auto chosen = run.all_reduce_algorithms.find(bytes);
  const bool printed = chosen != run.all_reduce_algorithms.end();
  const std::string list = printed ? chosen->second : all_reduce_list(setting_of(run, "NCCL_ALGO"));
  const bool excludes = list.starts_with('^');
  const std::vector<std::string> names = split(list.substr(excludes ? 1 : 0), ",");
  const bool no_nvls = !printed && (run.lacks_nvls || setting_of(run, "NCCL_NVLS_ENABLE") == "0");

  std::vector<Algorithm> allowed;
  for (const Spelling& spelling : spellings) {
    const bool named = std::ranges::any_of(names, [&](const std::string& name) {
      return name == spelling.setting || name == spelling.debug || name == spelling.number;
    });
    const bool in_switch = spelling.algorithm == Algorithm::nvls || spelling.algorithm == Algorithm::nvls_tree;
    if (named != excludes && !(in_switch && no_nvls)) allowed.push_back(spelling.algorithm);
  }
  if (allowed.empty()) {
    throw InputError({file}, fmt::format("NCCL's algorithm was {}, which is not simulated; run the test again with "
                                         "NCCL_ALGO=Ring",
                                         in_quotes(list)));
  }
  if (allowed.size() == spellings.size()) allowed.clear();
  return allowed;
}

}  // namespace bubblesim::importer
