#include "sim/plan/schedule_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "sim/core/csv.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/plan/check.hpp"

namespace bubblesim::plan {
namespace {

Action parse_action(std::string_view cell, const Place& place) {
  Action action;
  const char* end = cell.data() + cell.size();
  const auto [letter, stage_error] = std::from_chars(cell.data(), end, action.stage);
  const std::size_t kind = letter == end ? std::string_view::npos : std::string_view("FBIWfbiw").find(*letter);
  if (stage_error == std::errc{} && kind != std::string_view::npos) {
    const auto [rest, microbatch_error] = std::from_chars(letter + 1, end, action.microbatch);
    action.kind = static_cast<ActionKind>(kind % 4);
    if (microbatch_error == std::errc{} && rest == end && action.stage >= 0 && action.microbatch >= 0) {
      if (action.stage < limits::layers && action.microbatch < limits::microbatches) return action;
      throw InputError(place, fmt::format("{} is over the limit of {} stages or {} microbatches", in_quotes(cell),
                                          limits::layers, limits::microbatches));
    }
  }
  throw InputError(
      place, fmt::format("{} is not an action; write stage, F, B, I or W, and microbatch, like 0F3, with no header",
                         in_quotes(cell)));
}

/// "0SEND_F3" or "1UNSHARD". The simulation places these itself.
bool is_communication(std::string_view cell) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::array<std::string_view, 7> kinds{"send_f",  "recv_f",  "send_b",     "recv_b",
                                                  "unshard", "reshard", "reduce_grad"};
  const std::size_t first = cell.find_first_not_of(digits), last = cell.find_last_not_of(digits);
  return first != std::string_view::npos &&
         std::ranges::count(kinds, lowercase(std::string(cell.substr(first, last + 1 - first)))) > 0;
}

/// Older versions of PyTorch had no I, and a B whose W followed was the input gradient.
void rename_old_input_gradients(Orders& orders) {
  for (const std::vector<Action>& order : orders) {
    if (std::ranges::count(order, ActionKind::input_grad, &Action::kind) > 0) return;
  }
  for (std::vector<Action>& order : orders) {
    std::set<std::pair<int, int>> split;
    for (const Action& action : order) {
      if (action.kind == ActionKind::weight_grad) split.emplace(action.stage, action.microbatch);
    }
    for (Action& action : order) {
      if (action.kind == ActionKind::backward && split.contains({action.stage, action.microbatch}))
        action.kind = ActionKind::input_grad;
    }
  }
}

}  // namespace

std::vector<Action> parse_order(std::string_view row, const Place& place) {
  std::vector<Action> order;
  // "(0F7;7B3)OVERLAP_F_B" runs its parts in turn, so its punctuation separates cells like any other.
  while (!row.empty()) {
    const std::size_t end = std::min(row.find_first_of(",;|\t \"'()"), row.size());
    const std::string_view cell = trim(row.substr(0, end));
    if (!cell.empty() && cell != "OVERLAP_F_B" && !is_communication(cell)) order.push_back(parse_action(cell, place));
    row.remove_prefix(std::min(end + 1, row.size()));
  }
  return order;
}

std::string order_text(const std::vector<Action>& order) {
  std::string text;
  for (const Action& action : order) text += (text.empty() ? "" : ",") + action_text(action);
  return text;
}

Schedule parse_schedule(const std::string& text, const std::string& file) {
  Plan plan{.microbatches = 0};
  std::vector<int> lines;
  // No action needs quoting, so a quotation mark that was never closed does no harm.
  std::string unquoted = text;
  std::ranges::replace(unquoted, '"', ' ');
  read_csv(unquoted, file, limits::tasks, [&](const std::vector<std::string>& cells, const Place& place) {
    std::vector<Action> order = parse_order(join(cells, ","), place);
    if (order.empty()) return;
    if (plan.pp() == limits::gpus) throw InputError(place, fmt::format("over the limit of {} devices", limits::gpus));
    for (const Action& action : order) {
      if (action.stage >= plan.stage_count()) plan.stages.resize(action.stage + 1, {.device = -1});
      if (plan.stages[action.stage].device < 0) plan.stages[action.stage].device = plan.pp();
      plan.microbatches = std::max(plan.microbatches, action.microbatch + 1);
    }
    plan.orders.push_back(std::move(order));
    lines.push_back(place.line);
  });
  if (plan.orders.empty()) throw InputError({file}, "the schedule has no actions; give a row per device, like 0F0,0B0");

  Schedule schedule{.microbatches = plan.microbatches};
  for (const Stage& stage : plan.stages) {
    if (stage.device < 0)
      throw InputError(
          {file}, fmt::format("stage {} never runs; number the stages from 0 without gaps", schedule.devices.size()));
    schedule.devices.push_back(stage.device);
  }
  rename_old_input_gradients(plan.orders);
  if (const auto fault = check_orders(plan))
    throw InputError({file, fault->device < 0 ? 0 : lines[fault->device]}, fault->message);
  schedule.orders = std::move(plan.orders);
  return schedule;
}

std::string schedule_text(const Orders& orders) {
  std::string text;
  for (const std::vector<Action>& order : orders) text += order_text(order) + '\n';
  return text;
}

}  // namespace bubblesim::plan
