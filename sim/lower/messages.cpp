#include "sim/lower/messages.hpp"

#include "sim/lower/rendezvous.hpp"

namespace bubblesim::lower {

std::vector<Message> plan_messages(const Plan& plan, const cost::Routing& routing, const plan::ActionIndex& index) {
  std::vector<std::vector<const cost::Send*>> sends(2 * plan.stages.size());
  for (const cost::Send& send : routing.sends) sends[2 * send.stage + (send.backward ? 1 : 0)].push_back(&send);
  std::vector<Message> messages;
  messages.reserve(routing.sends.size() * plan.microbatches);
  for (int device = 0; device < plan.pp(); ++device) {
    for (int step = 0; step < std::ssize(plan.orders[device]); ++step) {
      const auto [kind, stage, microbatch] = plan.orders[device][step];
      if (kind == ActionKind::weight_grad) continue;
      for (const cost::Send* send : sends[2 * stage + (kind == ActionKind::forward ? 0 : 1)]) {
        const int needed_by = index.step(send->first_user, microbatch, send->backward);
        messages.push_back({send, microbatch, device, step, needed_by,
                            index.step(send->last_user, microbatch, send->backward), needed_by});
      }
    }
  }
  if (plan.transfers == Transfers::rendezvous) post_receives(plan.orders, messages);
  return messages;
}

}  // namespace bubblesim::lower
