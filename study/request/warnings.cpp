#include "study/request/warnings.hpp"

#include <set>

namespace bubblesim::inline request {
namespace {

std::function<void(const std::string&)> warning_handler;

}  // namespace

void set_warning_handler(std::function<void(const std::string&)> handler) { warning_handler = std::move(handler); }

void warn(const std::string& message) {
  if (warning_handler) warning_handler(message);
}

void warn_once(const std::string& message) {
  static std::set<std::string> shown;
  if (shown.insert(message).second) warn(message);
}

}  // namespace bubblesim::inline request
