#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/plan/plan.hpp"

/// PyTorch's compute-only schedule: a row per device, and a cell such as "3F0" per action.
namespace bubblesim::plan {

struct Schedule {
  Orders orders;
  std::vector<int> devices;  ///< Per stage.
  int microbatches = 0;
};

/// Also takes the file as spreadsheets save it: semicolons or tabs, quotes, and empty cells and rows.
/// Throws InputError, with the line, unless the result passes `check_orders`.
Schedule parse_schedule(const std::string& text, const std::string& file);
std::string schedule_text(const Orders& orders);

/// One row.
std::vector<Action> parse_order(std::string_view row, const Place& place);
std::string order_text(const std::vector<Action>& order);

}  // namespace bubblesim::plan
