#pragma once

#include <string>

#include "sim/core/error.hpp"

namespace bubblesim::testing {

/// The message of the InputError that `action` throws, or "no error".
template <class Action>
std::string input_error(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace bubblesim::testing
