// Marks the threads of a survey with what an explanation has found.
#pragma once

#include "backend/analysis/explain/conclusion.h"
#include "backend/analysis/explain/waiting.h"

// The caller releases its arena. `groups` may be empty, and `breakpoints` is as for survey_create.
const Conclusion *conclusion_create(const Draft *draft, const LaneGroups *groups, const GpuState *gpu,
                                    const Inspector *inspector, const Addresses *breakpoints);
