#include "sim/cost/routing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sim/cost/footprint.hpp"

namespace bubblesim::cost {
namespace {

class Router {
 public:
  Router(const Workload& workload, const Plan& plan) : workload_(workload), plan_(plan) {
    for (int stage = 0; stage + 1 < plan.stage_count(); ++stage) {
      const Layer& last = workload.layers[plan.stages[stage].last_layer];
      // The next stage's backward signals this one's even if it has no gradient to send.
      hop(stage, stage + 1, &Traffic::main, last.output_bytes, last.output_gradient ? last.output_bytes : 0);
    }
    for (const Edge& edge : workload.edges) route(edge);
  }

  Routing finish() const {
    Routing routing;
    const double size = plan_.samples_per_gpu();
    for (const auto& [key, send] : sends_) {
      // Conditioning is not divided with the tokens.
      routing.sends.emplace_back(send).bytes = {size * send.bytes.main, size * send.bytes.skip,
                                                plan_.microbatch_size * send.bytes.conditioning};
    }
    for (const auto& [key, wait] : waits_)
      routing.waits.push_back({wait.from_stage, wait.to_stage, size * wait.forward_bytes, size * wait.gradient_bytes});
    return routing;
  }

 private:
  int device(int stage) const { return plan_.stages[stage].device; }

  void route(const Edge& edge) {
    if (edge.to.empty()) return;
    const int from = plan_.stage_of(edge.from);
    const int to = plan_.stage_of(edge.to.back());
    if (from == to) return;
    const bool direct = plan_.skips == SkipRouting::direct;
    if (edge.kind == EdgeKind::residual) {
      relay(edge, from, to, &Traffic::main);
    } else if (edge.kind == EdgeKind::conditioning) {
      direct ? scatter(edge, from, &Traffic::conditioning) : relay(edge, from, to, &Traffic::conditioning);
    } else if (device(from) == device(to) && plan_.skips != SkipRouting::stack) {
      wait(from, to, shares_saved_input(workload_, plan_, edge, device(from)) ? 0 : edge.bytes,
           edge.gradient ? edge.bytes : 0);
    } else {
      direct ? scatter(edge, from, &Traffic::skip) : relay(edge, from, to, &Traffic::skip);
    }
  }

  void relay(const Edge& edge, int from, int to, double Traffic::*kind) {
    for (int stage = from; stage < to; ++stage) carry(edge, stage, stage + 1, kind);
  }

  /// Once to the first user on each other device.
  void scatter(const Edge& edge, int from, double Traffic::*kind) {
    std::set<int> reached{device(from)};
    for (int layer : edge.to) {
      const int stage = plan_.stage_of(layer);
      if (reached.insert(device(stage)).second) carry(edge, from, stage, kind);
    }
  }

  void carry(const Edge& edge, int from, int to, double Traffic::*kind) {
    hop(from, to, kind, edge.bytes, edge.gradient ? std::optional(edge.bytes) : std::nullopt);
  }

  void hop(int from, int to, double Traffic::*kind, double bytes, std::optional<double> gradient) {
    if (device(from) == device(to)) return wait(from, to, bytes, gradient.value_or(0));
    const auto add = [&](Send& message, double size) {
      message.bytes.*kind += size / message_parts(workload_);
      message.tensors += size > 0 ? 1 : 0;
    };
    add(send(from, to, false), bytes);
    if (gradient) add(send(to, from, true), *gradient);
  }

  Send& send(int stage, int user, bool backward) {
    Send& found = sends_.try_emplace({backward, stage, device(user)}, Send{stage, backward, device(user), user, user})
                      .first->second;
    found.first_user = backward ? std::max(found.first_user, user) : std::min(found.first_user, user);
    found.last_user = backward ? std::min(found.last_user, user) : std::max(found.last_user, user);
    return found;
  }

  void wait(int from, int to, double bytes, double gradient) {
    Wait& found = waits_.try_emplace({from, to}, Wait{from, to}).first->second;
    found.forward_bytes += bytes;
    found.gradient_bytes += gradient;
  }

  const Workload& workload_;
  const Plan& plan_;
  std::map<std::tuple<bool, int, int>, Send> sends_;
  std::map<std::pair<int, int>, Wait> waits_;
};

}  // namespace

Routing route_tensors(const Workload& workload, const Plan& plan) { return Router(workload, plan).finish(); }

}  // namespace bubblesim::cost
