#pragma once

#include "study/sweep/study.hpp"

namespace bubblesim::sweep {

/// Throws InputError, with the study's file and line, if a point mixes a platform with the options of a cluster or
/// has those without a GPU, or if no point's cluster can be built. When only some cannot, their rows say why.
void check_clusters(const Study& study);

}  // namespace bubblesim::sweep
