// What a lane has done since some instruction, through the calls that it has entered or left.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"

// From `start` to where the thread stands.
Trail trail_from(CodeAnalysis *analysis, Code start, Thread thread);
// Finds the call that led into the function. Returns false unless the thread is still inside it, only once.
bool find_call_into(const CodeAnalysis *analysis, Thread thread, const Function *function, Code *call);
