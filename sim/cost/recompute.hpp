#pragma once

// Installed under this path, which programs may include.
#include "sim/plan/recompute.hpp"
