#pragma once

#include <vector>

#include "sim/cost/routing.hpp"
#include "sim/plan/action_index.hpp"

namespace bubblesim::lower {

/// One microbatch's Send, placed in the two devices' orders.
struct Message {
  const cost::Send* send = nullptr;
  int microbatch = 0;
  int from_device = 0;
  int sent_by = 0;       ///< The sender's step that produces it.
  int needed_by = 0;     ///< The receiver's first step that reads it,
  int last_used_by = 0;  ///< and its last.
  /// Under `rendezvous`, the receiver's step that waits for it: `needed_by`, or an earlier one.
  int posted_before = 0;
};

/// The messages of one replica. Each sender's are in the order of its steps.
std::vector<Message> plan_messages(const Plan& plan, const cost::Routing& routing, const plan::ActionIndex& index);

}  // namespace bubblesim::lower
