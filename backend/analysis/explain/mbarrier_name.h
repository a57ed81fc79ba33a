// Names an mbarrier after the shared variable that holds it.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"

// As in "full[2]" or "ring.empty[0]"; empty if no variable is known to be there.
Label mbarrier_name(const CodeAnalysis *analysis, Thread thread, uint64_t offset);
