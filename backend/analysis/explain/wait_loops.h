// Tells the loops in which a thread waits from those in which it works, by their code alone.
//
// A wait is a cycle of instructions that reads something which another thread should change, and does no
// work. The loop around it, as a pipeline's main loop is, has stores, arrivals or products on its way round.
#pragma once

#include "backend/analysis/dataflow/sync_map.h"

typedef enum {
  WAIT_BARRIER,   // waits for other warps
  WAIT_WARP,      // waits for other lanes of its warp
  WAIT_POLL,      // loops on memory that another thread should change
  WAIT_MBARRIER,  // loops on an mbarrier
  WAIT_LOOP,
  WAIT_NONE,
} WaitKind;

typedef struct {
  WaitKind kind;
  Code start;  // its lowest instruction, or the one that was asked about if it is in no loop
  Code read;   // of a wait, or the call that makes it
  // One thread reads, and hands what it got to the rest of its block between barriers, as in Triton.
  bool is_for_whole_block;
  Addresses body;  // in order
} Loop;

// Only `map.analysis` is set by its creator.
typedef struct {
  SyncMap map;
  VEC(Loop *) loops;
  Index loop_index;
} WaitLoops;

void wait_loops_deinit(WaitLoops *loops);
#define AUTO_WAIT_LOOPS __attribute__((cleanup(wait_loops_deinit)))

// These last as long as `loops`, and are never NULL.
const Loop *loop_at(WaitLoops *loops, Code code);
// Of a thread's frames, the innermost loop that waits, or failing that the innermost of any kind.
const Loop *loop_in_stack(WaitLoops *loops, const Stack *stack, uint32_t *depth);
// NULL unless the instruction is in a wait for the whole block. Other code needs no nvdisasm for this.
const Loop *block_wait_at(WaitLoops *loops, Code code);

bool loop_has(const Loop *loop, Code code);
