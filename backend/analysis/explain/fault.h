// Explains the faults on a stopped GPU: which threads, doing what.
#pragma once

#include "backend/analysis/explain/census.h"

// Returns false, and adds nothing, if nothing has faulted.
bool explain_faults(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Effort effort,
                    Draft *draft);

// In fault_words.c: one sentence about the warp's first guilty lane.
void describe_blame(CodeAnalysis *analysis, const Blame *blame, const char *line, Text *text);
// For a thread that has failed an assertion.
Code call_that_failed(const CodeAnalysis *analysis, Thread thread);
