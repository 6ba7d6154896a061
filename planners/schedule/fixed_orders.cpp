#include "planners/schedule/fixed_orders.hpp"

#include <algorithm>
#include <deque>

namespace bubblesim::schedule {
namespace {

/// `warmup` forwards, then a forward and a backward in turn, then the remaining backwards.
template <class Forward, class Backward>
std::vector<Action> alternate(int count, int warmup, Forward forward, Backward backward) {
  std::vector<Action> order;
  order.reserve(2 * static_cast<std::size_t>(count));
  warmup = std::min(warmup, count);
  for (int step = 0; step < count + warmup; ++step) {
    if (step < count) order.push_back(forward(step));
    if (step >= warmup) order.push_back(backward(step - warmup));
  }
  return order;
}

/// Per device, what runs in each slot.
class SlotTable {
 public:
  explicit SlotTable(const model::ScheduleProblem& problem) : problem_(problem), cells_(problem.devices.size()) {}

  bool is_free(int start) const {
    for (int pass = 0; pass < problem_.chain(); ++pass) {
      const std::vector<Action>& row = cells_[device_of(pass)];
      if (start + pass < std::ssize(row) && row[start + pass].microbatch >= 0) return false;
    }
    return true;
  }

  void put(int start, int microbatch) {
    for (int pass = 0; pass < problem_.chain(); ++pass) {
      std::vector<Action>& row = cells_[device_of(pass)];
      if (start + pass >= std::ssize(row)) row.resize(start + pass + 1, {.microbatch = -1});
      row[start + pass] = {pass < problem_.stage_count() ? ActionKind::forward : ActionKind::backward, stage_of(pass),
                           microbatch};
    }
  }

  Orders orders() && {
    for (std::vector<Action>& row : cells_)
      std::erase_if(row, [](const Action& action) { return action.microbatch < 0; });
    return std::move(cells_);
  }

 private:
  int stage_of(int pass) const { return std::min(pass, problem_.chain() - 1 - pass); }
  int device_of(int pass) const { return problem_.stages[stage_of(pass)].device; }

  const model::ScheduleProblem& problem_;
  Orders cells_;
};

Orders with_split_backwards(const Orders& orders, int in_flight, bool late) {
  Orders split;
  for (const std::vector<Action>& order : orders) {
    std::vector<Action>& own = split.emplace_back();
    std::deque<Action> waiting;
    const auto put_next = [&] {
      own.push_back(waiting.front());
      waiting.pop_front();
    };
    int held = 0;
    for (const Action& action : order) {
      if (action.kind != ActionKind::forward) {
        own.push_back({ActionKind::input_grad, action.stage, action.microbatch});
        waiting.push_back({ActionKind::weight_grad, action.stage, action.microbatch});
        for (; !late && !waiting.empty(); --held) put_next();
        continue;
      }
      for (++held; held > in_flight && !waiting.empty(); --held) put_next();
      own.push_back(action);
    }
    own.insert(own.end(), waiting.begin(), waiting.end());
  }
  return split;
}

}  // namespace

Orders gpipe_orders(int devices, int microbatches, int in_flight) {
  Orders orders(devices);
  const int round = std::min(in_flight, microbatches);
  for (int device = 0; device < devices; ++device) {
    for (int first = 0; first < microbatches; first += round) {
      for (ActionKind kind : {ActionKind::forward, ActionKind::backward}) {
        for (int m = first; m < std::min(first + round, microbatches); ++m) orders[device].push_back({kind, device, m});
      }
    }
  }
  return orders;
}

Orders one_f_one_b_orders(int devices, int microbatches, int in_flight) {
  Orders orders;
  for (int device = 0; device < devices; ++device) {
    orders.push_back(alternate(
        microbatches, (std::min(devices, in_flight) * (devices - device) - 1) / devices,
        [&](int m) {
          return Action{ActionKind::forward, device, m};
        },
        [&](int m) {
          return Action{ActionKind::backward, device, m};
        }));
  }
  return orders;
}

std::optional<Orders> interleaved_orders(int devices, int chunks, int microbatches) {
  const int rounds = std::max(1, microbatches / devices);
  if (microbatches % rounds != 0) return std::nullopt;
  const int round = microbatches / rounds;
  const auto chunk = [&](int step) { return step / round % chunks; };
  const auto microbatch = [&](int step) { return step / (round * chunks) * round + step % round; };
  Orders orders;
  for (int device = 0; device < devices; ++device) {
    orders.push_back(alternate(
        chunks * microbatches, (chunks - 1) * round + 2 * (devices - 1 - device),
        [&](int step) {
          return Action{ActionKind::forward, chunk(step) * devices + device, microbatch(step)};
        },
        [&](int step) {
          return Action{ActionKind::backward, (chunks - 1 - chunk(step)) * devices + device, microbatch(step)};
        }));
  }
  return orders;
}

Orders no_wait_orders(const model::ScheduleProblem& problem) {
  const auto build = [&](int window) {
    SlotTable table(problem);
    std::vector<int> starts;
    for (int microbatch = 0, start = 0; microbatch < problem.microbatches; ++microbatch) {
      if (microbatch >= window) start = std::max(start, starts[microbatch - window] + problem.chain());
      while (!table.is_free(start)) ++start;
      table.put(start, microbatch);
      starts.push_back(start);
    }
    return std::move(table).orders();
  };
  Orders orders = build(model::unlimited);
  if (model::peak_in_flight(orders) <= problem.in_flight) return orders;
  return build(problem.in_flight / model::most_stages_per_device(problem));
}

std::vector<Orders> regular_orders(const model::ScheduleProblem& problem) {
  const int devices = problem.device_count();
  bool looped = problem.stage_count() % devices == 0;
  for (int stage = 0; stage < problem.stage_count(); ++stage)
    looped = looped && problem.stages[stage].device == stage % devices;
  const int laps = problem.stage_count() / devices;
  std::vector<Orders> whole;
  if (looped && laps == 1) {
    whole.push_back(one_f_one_b_orders(devices, problem.microbatches, problem.in_flight));
  } else {
    whole.push_back(no_wait_orders(problem));
    std::optional<Orders> interleaved = looped ? interleaved_orders(devices, laps, problem.microbatches) : std::nullopt;
    if (interleaved) whole.push_back(std::move(*interleaved));
  }
  if (!problem.split) return whole;
  std::vector<Orders> split;
  for (const Orders& orders : whole) {
    for (bool late : {false, true}) split.push_back(with_split_backwards(orders, problem.in_flight, late));
  }
  return split;
}

}  // namespace bubblesim::schedule
