#pragma once

#include <vector>

#include "cli/inputs/resources.hpp"
#include "cli/inputs/variants.hpp"
#include "planners/search/search.hpp"

namespace bubblesim {

/// `--top`, `--auto-tries` and `--exhaustive`.
OptionGroup search_options();
SearchRequest search_request(const Options& options);

/// Every option of a search: those of `run` but a saved plan or a schedule, and `search_options`.
std::vector<OptionGroup> tuning_option_groups();

/// The strategies that the options name, or else all, with the simplest first.
std::vector<Variant> tuning_variants(const Options& options);

/// Throws InputError if what the variant fixes contradicts itself, the batch or the platform.
Contender contender_for(const Variant& variant, Resources& resources);

/// `--global-batch`, which a search needs.
int tuning_batch(const Options& options);

}  // namespace bubblesim
