#include "study/request/warnings.hpp"

#include <set>

namespace bubblesim::inline request {
namespace {

std::function<void(const std::string&)> warning_handler;

int quiet_scopes = 0;

}  // namespace

void set_warning_handler(std::function<void(const std::string&)> handler) { warning_handler = std::move(handler); }

Quiet::Quiet() { ++quiet_scopes; }
Quiet::~Quiet() { --quiet_scopes; }

void warn(const std::string& message) {
  if (quiet_scopes > 0) return;
  if (warning_handler) warning_handler(message);
}

void warn_once(const std::string& message) {
  if (quiet_scopes > 0) return;
  static std::set<std::string> shown;
  if (shown.insert(message).second) warn(message);
}

}  // namespace bubblesim::inline request
