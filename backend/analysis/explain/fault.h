// Explains the faults on a stopped GPU: which threads, doing what.
#pragma once

#include "backend/analysis/explain/census.h"

// Returns false, and adds nothing, if nothing has faulted.
bool explain_faults(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Effort effort,
                    Draft *draft);
