// Finds the user's own line among those of libraries.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/symbols/source.h"

// Where the user's own code is, for an instruction that may lie in a CUDA header or a library. `thread` gives
// the callers.
SourceLine own_place(const CodeAnalysis *analysis, Code code, Thread thread);

// The same for a whole stack; the innermost frame with a line if none is the user's.
size_t own_frame(const Stack *stack);
