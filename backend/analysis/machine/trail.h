// What a lane has done since some instruction, through the calls that it has entered or left.
#pragma once

#include "backend/analysis/machine/code_map.h"

// From `start` to where the thread stands.
Trail trail_from(Analyst *analyst, Code start, Thread thread);
// Finds the call that led into the function. Returns false unless the thread is still inside it, only once.
bool find_call_into(const Analyst *analyst, Thread thread, const Function *function, Code *call);
