// Has the GPU test the conditions of breakpoints, and note what a `dprintf` is to print.
//
// A breakpoint starts with its trap. At the next launch the recorder waits until the GPU is idle, and then a
// patch takes the trap's place. If the driver has had a trap there since, the breakpoint gets its own back.
// Checks want the same instructions, so while any is set, all conditions keep their traps.
#pragma once

#include "backend/control/inferior.h"

// Whether a breakpoint has a condition that may come to be tested there.
bool conditions_are_wanted(const Inferior *inferior);
// Brings the sites in step with the breakpoints, before traps are planted.
void conditions_follow(Inferior *inferior);
// Returns whether a patch may have been lost there.
bool conditions_note_disturbed(Inferior *inferior, uint64_t pc);
// NULL if it has been deleted.
Breakpoint *condition_owner(const Inferior *inferior, const ConditionSite *site);
void condition_set_state(Inferior *inferior, ConditionSite *site, ConditionState state);
// Whether the breakpoint has, or has had, a patch there.
bool condition_is_at(const Inferior *inferior, const Breakpoint *breakpoint, uint64_t pc);
// Whether a thread that runs on from there leaves its line by itself.
bool condition_prints_at(const Inferior *inferior, const Breakpoint *breakpoint, uint64_t pc);
// Gives the breakpoints the warps and the dropped lines that the GPU has counted.
void conditions_credit(Inferior *inferior);
// How the breakpoint's condition is tested, as the end of a sentence; NULL if there is nothing to say.
const char *condition_way(const Inferior *inferior, const Breakpoint *breakpoint);
