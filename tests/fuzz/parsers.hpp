#pragma once

#include <string_view>

namespace bubblesim::testing {

/// Feeds `bytes` to the parser whose folder of the corpus is `name`. True if they were accepted, and false if they were
/// refused with an InputError. Anything else is a fault, and escapes.
bool accepts(std::string_view name, std::string_view bytes);

}  // namespace bubblesim::testing
