// The values that an instruction is about to use.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"

// As in "R4=16 @0x7f00e0", for a thread that stands at the instruction. The caller frees it.
char *operand_values(CodeAnalysis *analysis, Thread thread);
