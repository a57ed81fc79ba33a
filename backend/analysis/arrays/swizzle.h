// Finds how a buffer in shared memory is swizzled, from the tensor maps and the wgmma descriptors that the
// thread's function uses.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"

// If they all have one swizzle, that is it. Otherwise one must be known to name this address. `bytes` becomes
// 32, 64 or 128, or 0 for a buffer that is not swizzled.
bool find_swizzle(CodeAnalysis *analysis, Thread thread, uint64_t address, uint32_t *bytes, Error *error);
