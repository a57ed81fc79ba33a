// Explains the faults on a stopped GPU: which threads, doing what.
#pragma once

#include "backend/analysis/explain/census.h"

// Returns false, and adds nothing, if nothing has faulted.
bool explain_faults(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Effort effort,
                    Draft *draft);
// For the culprits from `first` on: a row for each block, so that the focus can go to any.
void add_block_rows(Draft *draft, const GpuState *gpu, size_t first);
