#pragma once

#include "sim/core/yaml.hpp"
#include "study/sweep/study.hpp"

/// A study that compares clusters for rent (docs/money.md). Its offers are its first axis.
namespace bubblesim::sweep {

/// Adds what such a study asks for unless `root` says otherwise. Throws InputError if an offer has no price, if prices
/// are in different currencies, or if a training run has no length.
void complete_offers(const Yaml& root, Study& study);

}  // namespace bubblesim::sweep
