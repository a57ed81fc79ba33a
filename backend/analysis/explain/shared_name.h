// Names shared memory after its variable: a word such as an mbarrier, or in optimised code an overrun.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/symbols/shared_layout.h"

// As in "full[2]" or "ring.empty[0]"; empty if no variable is known to be there.
Label shared_name(const CodeAnalysis *analysis, Thread thread, uint64_t offset, uint32_t size);
// The array that an address in optimised code has left. `line` is the text of the user's, or NULL.
bool find_shared_array(CodeAnalysis *analysis, Thread thread, const Access *access, const char *line,
                       SharedSymbol *array);
