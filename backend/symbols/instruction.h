// What an instruction does to the flow of control, read from its bits so that stepping and the states of
// threads need no nvdisasm. The encodings hold from sm_75 to sm_120.
#pragma once

#include "backend/symbols/module.h"

typedef enum {
  FLOW_UNKNOWN,  // there is no code at this address
  FLOW_PLAIN,
  FLOW_BRANCH,  // to `target`
  FLOW_INDIRECT,
  FLOW_CALL,
  FLOW_RETURN,
  FLOW_EXIT,
  FLOW_CONVERGE,  // waits for, or gives way to, other lanes of the warp
  FLOW_BARRIER,   // waits for other warps, or for a transfer
  FLOW_TRAP,
} FlowKind;

typedef struct {
  FlowKind kind;
  bool conditional;
  uint64_t target;
} Flow;

Flow instruction_flow(Code code);
// The instruction `steps` further on, or back, in the same function.
static inline Code code_step(Code code, int steps) {
  return (Code){code.function, code.address + (uint64_t)((int64_t)steps * INSTRUCTION_SIZE)};
}
// Whether `end` is reached only by running straight on from `start`.
bool runs_straight(Code start, uint64_t end);
// A warp that waits at a barrier runs on as far as its next access to memory, or its next branch. This gives
// the barrier for a pc on that stretch, and no function for any other.
Code barrier_behind(Code code);
// Whether the instruction puts a new value in this general register, or in the pair that ends with it.
bool instruction_overwrites(Code code, uint32_t number, bool is_upper_word);

typedef enum { KEPT_BY_FRAME, KEPT_IN_REGISTER, KEPT_ON_STACK, KEPT_NOWHERE } KeptKind;

typedef struct {
  KeptKind kind;
  uint32_t where;  // a register, or an offset from the stack pointer
} KeptStackPointer;

// A function with an over-aligned local rounds the stack pointer down, which its frame information does not
// tell, and keeps the caller's elsewhere. This finds it for a thread that is about to run `code`.
KeptStackPointer callers_stack_pointer(Code code);

// A store of `count` consecutive registers to local memory.
typedef struct {
  uint32_t source, count, base, offset;
} Spill;

// `count` is 0 for any other instruction.
Spill instruction_spill(Code code);
// Whether it waits for other lanes of the warp.
bool is_meeting_point(Code code);
// Whether it waits for other warps, rather than for a transfer.
bool is_block_barrier(Code code);
// Whether this is a barrier for which every thread of the block must arrive.
bool is_whole_block_barrier(Code code);
