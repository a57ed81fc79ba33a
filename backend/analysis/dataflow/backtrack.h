// Recovers what a lane's registers held at an instruction that it has already run.
//
// A fault is reported some instructions late, and a load often overwrites its own address. A register that
// has been written since is worked out again from the one instruction that gave it its value, and so on
// backwards. Where there is more than one, as after a branch, the kernel is run again on paper from its
// start.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/analysis/dataflow/past.h"

// One thread, looking back from an instruction that it is known to have run.
typedef struct {
  CodeAnalysis *analysis;
  Thread thread;
  Past start;
} Recall;

typedef struct {
  bool is_known, rests_on_memory;
  uint64_t value;
} Recalled;

static inline Recall recall_from(CodeAnalysis *analysis, Code code, Thread thread) {
  return (Recall){.analysis = analysis, .thread = thread, .start = past_at(analysis, code, thread)};
}
// What an operand was at the start, or at a point on the way there.
Recalled recall_operand(const Recall *recall, const Past *at, const Operand *operand);
// Returns false if it cannot be told whether the instruction ran.
bool recall_guard(const Recall *recall, const Past *at, bool *has_run);

// What an operand was when the thread last ran the instruction. `lost` is what has been written since.
bool backtrack_operand(CodeAnalysis *analysis, Code code, Thread thread, const RegisterSet *lost,
                       const Operand *operand, uint64_t *value);
// The access as it was in these lanes, when they last made it. `sure` becomes those that did make it.
Access backtrack_access(CodeAnalysis *analysis, Code code, const Operand *operand, Thread any, LaneMask lanes,
                        LaneMask *sure);

typedef struct {
  LaneMask arriving;        // 0 if that cannot be told
  LaneMask surely_passing;  // those of the others that cannot have come, whatever was in memory
} Visitors;

// The lanes that come to an instruction when the kernel is run again on paper.
Visitors visitors_of(CodeAnalysis *analysis, Thread any, Code code);
// Only their `arriving`, which never takes more than one run.
LaneMask lanes_arriving(CodeAnalysis *analysis, Thread any, Code code);
