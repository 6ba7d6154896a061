#pragma once

/// What the machine lets this process use.
namespace bubblesim::inline core {

/// The cores that it may run on, within a container's quota.
int allowed_cores();

/// The least of the machine's memory, a container's limit and the process's own limits, in bytes.
double available_memory();

}  // namespace bubblesim::inline core
