#pragma once

#include <string>
#include <vector>

#include "study/request/request.hpp"

/// The declarations of the options, in the groups and the order of the help.
namespace bubblesim::inline request {

/// `--workload`, and the options that size the model and say how it is trained. `--tp` is not among them.
const OptionGroup& workload_options();
/// `--platform`, what changes any platform, such as `--link` and `--stack`, and `cluster_options`.
const OptionGroup& platform_options();
/// The options that describe a cluster in place of `--platform`, with `--gpu` first.
const std::vector<Option>& cluster_options();
/// The same under the headings of `platform generate`: the cluster's, a node's and the network's.
const std::vector<OptionGroup>& cluster_groups();
/// `--price`, which is one of the platform's options.
Option price_option();
/// `--samples` and `--charge`.
const OptionGroup& run_length_options();
/// What a search is for: `--objective`, `--deadline` and `--faster-nic`.
std::vector<Option> objective_options();
const OptionGroup& degree_options();
/// Everything in Settings but the degrees and the batch.
const OptionGroup& strategy_options();
/// `--strategy` and `--strategies`. `help` is that of the first.
OptionGroup variant_options(std::string help);
inline bool names_strategies(const std::string& option) { return option == "strategy" || option == "strategies"; }

/// The workload's, the platform's and the run's length. Results and saved plans repeat these as they were written.
const std::vector<OptionGroup>& input_groups();

// All the options of a command.
const std::vector<OptionGroup>& training_groups();
const std::vector<OptionGroup>& tuning_groups();
const std::vector<OptionGroup>& inference_groups();
/// Those of `run` with those of a search, since a sweep's point may be either.
const std::vector<OptionGroup>& sweep_run_groups();

/// Of all commands. Those that training and inference share are there twice.
const std::vector<Option>& all_options();

/// How many plans `tune` ranks unless it is told: as many as a reader compares at a glance.
constexpr int default_ranks = 5;

}  // namespace bubblesim::inline request
