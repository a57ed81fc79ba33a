// Patterns of compiled code, found in a function's flow graph. An address of 0 stands for no instruction.
#pragma once

#include "backend/isa/flow_graph.h"

// Whether `end` is reached only by running straight on from `start`.
bool idiom_runs_straight(const FlowGraph *graph, uint64_t start, uint64_t end);

// Whether the instruction waits for other lanes of the warp.
bool idiom_is_meeting_point(const FlowGraph *graph, uint64_t address);
// Whether it waits for other warps, rather than for a transfer.
bool idiom_is_block_barrier(const FlowGraph *graph, uint64_t address);
// Whether it is a barrier for which every thread of the block must arrive.
bool idiom_is_whole_block_barrier(const FlowGraph *graph, uint64_t address);
// A warp that waits at a barrier runs on as far as its next access to memory, or its next branch. This gives
// the barrier for an address on that stretch. At a cluster's barrier, it stands on the instruction itself.
uint64_t idiom_barrier_behind(const FlowGraph *graph, uint64_t address);

// A wait for an mbarrier tries once in line, and then branches to a loop that the compiler has moved to the
// end of the function.
typedef struct {
  uint64_t start;   // of the loop
  uint64_t branch;  // that enters it
} RetryLoop;

// Returns whether the instruction is in such a loop.
bool idiom_retry_loop(const FlowGraph *graph, uint64_t address, RetryLoop *loop);

// Whether the instruction puts a new value in this general register, or in the pair that ends with it.
bool idiom_overwrites(const FlowGraph *graph, uint64_t address, uint32_t number, bool is_upper_word);

typedef enum { KEPT_BY_FRAME, KEPT_IN_REGISTER, KEPT_ON_STACK, KEPT_NOWHERE } KeptKind;

typedef struct {
  KeptKind kind;
  uint32_t where;  // a register, or an offset from the stack pointer
} KeptStackPointer;

// A function with an over-aligned local rounds the stack pointer down, which its frame information does not
// tell, and keeps the caller's elsewhere. This finds it for a thread that is about to run the instruction.
KeptStackPointer idiom_callers_stack_pointer(const FlowGraph *graph, uint64_t address);

// A call to another section leaves a pc in this pair of registers.
enum { RETURN_ADDRESS_PAIR = 20 };
// One within the section leaves the offset of the next instruction there, in any register. Returns false if
// that is not found.
bool idiom_return_register(const FlowGraph *graph, uint64_t call, uint64_t section_start, uint32_t *number);
