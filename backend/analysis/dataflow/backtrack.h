// Recovers what a lane's registers held at an instruction that it has already run.
//
// A fault is reported some instructions late, and a load often overwrites its own address. A register that
// has been written since is worked out again from the one instruction that gave it its value, and so on
// backwards. Where there is more than one, as after a branch, the kernel is run again on paper from its
// start.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/analysis/dataflow/trail.h"

// What an operand was when the thread last ran the instruction. `lost` is what has been written since.
bool backtrack_operand(CodeAnalysis *analysis, Code code, Thread thread, const RegisterSet *lost,
                       const Operand *operand, uint64_t *value);
// The access as it was in these lanes, when they last made it. `sure` becomes those that did make it.
Access backtrack_access(CodeAnalysis *analysis, Code code, const Operand *operand, Thread any, LaneMask lanes,
                        LaneMask *sure);
