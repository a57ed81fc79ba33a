// Explains a stop by `catch nan` or `catch overrun`.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/analysis/explain/answer.h"

// Returns false, and adds nothing, unless the first of the threads is still where it was caught.
bool explain_catches(CodeAnalysis *analysis, const GpuState *gpu, const Catches *catches, Draft *draft);
