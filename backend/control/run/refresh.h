// Keeps a live inferior and its target in step: traps go down, and the GPU's state comes up.
#pragma once

#include "backend/control/inferior.h"

// Brings the traps in line with the breakpoints; a failure becomes a notice.
void run_plant(Inferior *inferior);
// The same when code has been loaded: into this process, or for 0 on the GPU.
void run_plant_in_new_code(Inferior *inferior, pid_t changed_process);
// Reads `inferior->gpu` anew, and so ends the life of any Thread from the last one. On failure it is left
// empty.
bool run_refresh_gpu(Inferior *inferior, Error *error);
// Whether a trap on the GPU may be wanted, for which the debug engine must be on.
bool run_needs_gpu(const Inferior *inferior);
