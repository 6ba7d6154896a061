#pragma once

#include <vector>

#include "sim/lower/messages.hpp"

namespace bubblesim::lower {

/// Moves `posted_before` earlier if, and only if, the orders would otherwise deadlock under `rendezvous`.
///
/// Moving as few receives as little as possible can leave a sender waiting through many of its receiver's actions, and
/// all but serialise an interleaved pipeline. So the receives are instead taken as soon as they are offered wherever
/// that is quicker. Both are judged with a slot per forward, input gradient and weight gradient, so the result depends
/// on the orders alone, as it would in a real runtime.
void post_receives(const Orders& orders, std::vector<Message>& messages);

}  // namespace bubblesim::lower
