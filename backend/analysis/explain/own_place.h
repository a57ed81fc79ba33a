// Finds the user's own line among those of libraries; symbols/owner.h says which is which. In a kernel that
// is all a library's, the line of that library stands in, rather than one of the primitive that it calls.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/symbols/source.h"

// Where the user's own code is, for an instruction that may lie in a CUDA header or a library. `thread` gives
// the callers; with no warp, only inlined calls count.
SourceLine own_place(const CodeAnalysis *analysis, Code code, Thread thread);
// The same, with its function.
SourcePosition own_position(Inspector inspector, Code code, Thread thread);

// The same for a whole stack, and for a chain of calls with the innermost first. It is 0 if none has a line.
size_t own_frame(const Stack *stack);
size_t own_level(const Sources *sources, const SourcePosition *places, size_t count);
