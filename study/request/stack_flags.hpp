#pragma once

#include <string>
#include <vector>

#include "study/request/request.hpp"

/// A software stack's constants hold only for the operations that they were fitted with, so its file may name the flags
/// that choose those (docs/costs.md).
namespace bubblesim::inline request {

/// Those of a built-in stack or a stack file. Throws InputError for a flag that no stack may set, or a bad value.
Options flags_of_stack(const std::string& name_or_path);

/// Gives the request those of its stack's flags that `groups` declare and that the user did not give, in place of any
/// implied before. A trace gets none.
void imply_stack_flags(Request& request, const std::vector<OptionGroup>& groups);

/// A saved plan keeps the operations that it was made for, so a stack that is named beside it implies nothing.
void warn_of_stack_flags_left_out(const Request& request);

}  // namespace bubblesim::inline request
