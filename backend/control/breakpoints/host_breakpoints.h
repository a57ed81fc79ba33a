// Binds breakpoints to host code. One that has GPU code, or a condition, never binds there.
#pragma once

#include "backend/control/breakpoints/breakpoints.h"
#include "backend/symbols/host_file.h"

// Makes the host's traps match the breakpoints: in one process whose code has changed, or for 0 in all, if
// the breakpoints have changed.
void host_breakpoints_plant(Breakpoints *set, HostFiles *files, Target *target, pid_t process);
// The first of those at this address that stops the program, or NULL. It counts those that are passed.
Breakpoint *host_breakpoints_hit(const Breakpoints *set, pid_t process, uint64_t address);
