// The barriers and mbarriers of a block, with their names and what they lack.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/scene.h"

// Adds the mbarriers that the scene's parties wait on.
void list_awaited_mbarriers(const Inquiry *inquiry, const Scene *scene, Draft *draft);
// Lists all that the thread's block has, as facts and as rows.
void list_barriers(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Thread thread,
                   Draft *draft);
