// The host side of a live program: its threads, their stacks, and breakpoints in its host code.
#pragma once

#include "backend/target/host/host_unwind.h"
#include "backend/target/target.h"

Pids live_processes(const Target *target);
Pids live_threads(const Target *target, pid_t process);

// Whether a thread of the stopped process is running its exit handlers.
bool live_is_exiting(const Target *target, pid_t process);
// Of the thread that launched a kernel, at the time. It is empty if the driver did not keep it.
HostTrace live_launch_trace(Target *target, const Grid *grid);

// While this is set, TARGET_HOST_CODE_CHANGED tells of each program and library that is loaded.
void live_watch_host_code(Target *target, bool wanted);
void live_set_host_breakpoints(Target *target, pid_t process, const Addresses *addresses);
