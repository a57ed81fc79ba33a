// Binds breakpoints to host code. One that has GPU code, or a condition on a GPU thread, never binds there.
#pragma once

#include "backend/control/breakpoints/breakpoints.h"
#include "backend/symbols/host_file.h"

// Adds the file's own addresses for a function or a line.
void host_location_find(const CodeLocation *location, HostFile *file, Addresses *found);
// Makes the host's traps match the breakpoints: in one process whose code has changed, or for 0 in all, if
// the breakpoints have changed.
void host_breakpoints_plant(Breakpoints *set, HostFiles *files, Target *target, pid_t process);
// Of the frames at one of those addresses, the one that was meant, and not a call that is inlined into it.
const HostFrame *host_location_frame(const CodeLocation *location, const HostFrames *frames);
