// Runs one thread forwards on paper, into calls and out of them, to learn what it is going to wait for or to
// supply. Nothing on the GPU changes.
//
// Where a paper run gives up at a branch that it cannot decide, this tries both ways, since waits look at the
// clock. Each branch is tried only so many times, so the cost follows the length of the code.
#pragma once

#include "backend/analysis/dataflow/paper_memory.h"
#include "backend/analysis/dataflow/sync_map.h"
#include "backend/analysis/dataflow/warp_view.h"

enum { MOST_LONE_CALLS = 32, LONE_TALLIES = 8, SHORT_HELPER = 128 };

typedef struct {
  RegisterSet written, known;
  uint32_t values[BANK_COUNT][MAX_REGISTERS + 1];
} LoneRegisters;

// One of the ways that the thread may go. It stands at `view.code`.
typedef struct {
  WarpView view;
  uint32_t thread;  // its flat index
  // Where a register that has not been written comes from. NULL for a run from the kernel's start.
  Stack *stack;
  uint32_t depth;
  Code calls[MOST_LONE_CALLS];  // that it is inside of, from the kernel's inwards
  size_t call_count;
  LoneRegisters registers;
  PaperMemory memory;
  bool has_reduction, reduction;   // what its last barrier has worked out for the whole block
  uint32_t tallies[LONE_TALLIES];  // for its explorer, to count what has happened on this way
} LoneRun;

// From a frame of a stopped thread, with the registers and memory as they are. If that is not the innermost
// call, the one that it has made is taken to have returned, with an unknown result.
LoneRun lone_run_from_frame(CodeAnalysis *analysis, Stack *stack, uint32_t depth);
// From the start of the kernel, for any thread of the block that `any` is in. Neither the block's coordinates
// nor the contents of memory are known, so what is found holds for all blocks and all times.
LoneRun lone_run_from_entry(CodeAnalysis *analysis, Thread any, uint32_t thread);

bool lone_run_operand(LoneRun *run, const Operand *operand, uint64_t *value);
// The memory that an address lies in, as `space` has it.
Address lone_run_place(const LoneRun *run, Space space, uint64_t address);
// Steps over the instruction, and gives its result this value, if it is not NULL.
void lone_run_answer(LoneRun *run, const Instruction *instruction, const uint64_t *value);

typedef enum {
  LONE_STEP,  // run the instruction
  LONE_ANSWERED,
  LONE_END_WAY,
  LONE_END_ALL,
} LoneAdvice;

typedef struct Explorer Explorer;

// Its user puts this first in a struct of its own.
struct Explorer {
  SyncMap *map;
  // For each instruction whose guard may hold.
  LoneAdvice (*visit)(Explorer *explorer, LoneRun *run, const Instruction *instruction);
  SyncKinds wanted;  // a call is entered if it can lead to one of these
  // A call to a short function is entered too, from inside at least so many calls.
  size_t helpers_from;
  uint64_t longest_helper;  // in instructions, with all that it calls
  // Whether a long loop is cut short, by forgetting what changes in it.
  bool cuts_loops;
  uint64_t steps_left;
  bool has_given_up;   // on some way, before its end
  bool may_miss_code;  // and not merely on going round a loop once more
};

// Takes over the run.
void lone_run_explore(Explorer *explorer, LoneRun *start);
