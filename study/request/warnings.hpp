#pragma once

#include <functional>
#include <string>

namespace bubblesim::inline request {

/// Receives what a user should hear of but that does not stop the answer. Until one is set, warnings are dropped.
void set_warning_handler(std::function<void(const std::string&)> handler);

/// While one lives, warnings are dropped. It is for a what-if that the user did not describe.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();
};

void warn(const std::string& message);
/// For what a sweep would otherwise say of every row.
void warn_once(const std::string& message);

}  // namespace bubblesim::inline request
