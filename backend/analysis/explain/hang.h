// Explains a GPU that does not get on: who waits for whom.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/waiting.h"

// The last look must have been at this state. It always adds a row, and sets the kind only for a hang.
void explain_hang(CodeAnalysis *analysis, const GpuState *gpu, const ProgressSamples *samples,
                  Sources *sources, Draft *draft);
