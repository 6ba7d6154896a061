#include "sim/core/error.hpp"

#include "sim/core/text.hpp"

namespace bubblesim {
namespace {

std::string place_prefix(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) text += (text.empty() ? "line " : ":") + std::to_string(place.line);
  if (!text.empty()) text += ": ";
  if (!place.key.empty()) text += place.key + ": ";
  return text;
}

}  // namespace

InputError::InputError(const std::string& message) : std::runtime_error(printable(message)) {}
InputError::InputError(const Place& place, const std::string& message) : InputError(place_prefix(place) + message) {}

void broken_invariant(const char* what) { throw std::logic_error(what); }

}  // namespace bubblesim
