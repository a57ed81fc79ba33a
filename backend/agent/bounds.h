// Works out from a launch's parameters where its accesses may go. Both need the recorder's lock.
#pragma once

#include "backend/agent/kernel_launch.h"

BoundsRow bounds_for(Recorder *recorder, const Kernel *kernel, const PointerSources *sources);
// Returns how many there are, which leaves the last row unused.
uint32_t find_margins(Recorder *recorder, const Kernel *kernel, BoundsRow margins[MOST_BOUNDS]);
