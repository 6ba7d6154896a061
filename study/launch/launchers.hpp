#pragma once

#include <optional>

#include "study/launch/launch.hpp"
#include "study/launch/setup.hpp"

/// Each gives nothing for a kind of plan that its software is not made for.
namespace bubblesim::launch {

std::optional<Launch> accelerate_launch(const Setup& setup);
std::optional<Launch> deepspeed_launch(const Setup& setup);
/// In `bubblesim_torch`.
std::optional<Launch> pipeline_launch(const Setup& setup);

std::optional<Launch> diffusers_launch(const Setup& setup);
std::optional<Launch> xdit_launch(const Setup& setup);

}  // namespace bubblesim::launch
