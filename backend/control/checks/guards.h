// Keeps the target's orders and the traps in step with the user's checks. checking.h has the two ways.
#pragma once

#include "backend/control/checks/patching.h"

// Whether the debug engine must stay on, and every module be fetched as it is loaded.
bool checks_need_gpu(const Inferior *inferior);
bool checks_want(const Inferior *inferior, Function *kernel);
// A function that is called is checked for any kernel, and the pattern is tested when a warp is held there.
bool check_applies(const Breakpoint *breakpoint, const CheckedCode *checked);
// The site at which the breakpoint checks the thread's next instruction, or NULL.
const Site *check_site_at(const Inferior *inferior, const Breakpoint *breakpoint, Thread thread);
// Adds the pcs of the sites in the kernel that the thread is running, and in what that calls.
void checks_add_sites(Inferior *inferior, Thread thread, Addresses *pcs);

// Adds each loaded kernel that a check is for, with what it calls. `context` is 0 for any.
void checks_reach_loaded(Inferior *inferior, uint64_t context, CheckedCodeList *reached);
// Plants the breakpoints' traps, those of a step and those of the checks.
bool checks_plant(Inferior *inferior, Error *error);
// For when every launch that has been made is over. The conditions that were waiting must then be poked.
void checks_lift_passing_traps(Inferior *inferior);
