// A point in a lane's past, and the steps from one to an earlier one: to a register's writer, out to the call
// that entered the function, and into a call that has returned.
#pragma once

#include "backend/analysis/dataflow/trail.h"

enum { DEEPEST_RETURN = 6 };

// Just before the lane last ran an instruction.
typedef struct {
  Code code;
  RegisterSet lost;            // what it has written since
  Code calls[DEEPEST_RETURN];  // that led here and have returned, outermost first
  size_t call_count;
  bool is_stack_intact;  // it has not written its local memory since
} Past;

// For an instruction on the thread's way to where it stands.
Past past_at(CodeAnalysis *analysis, Code code, Thread thread);
// For one from which the thread has come by this trail.
Past past_on_trail(Code code, const Trail *trail);
// A key for an Index, which tells apart the calls of one function.
uint64_t past_key(const Past *past, uint64_t detail);

typedef enum {
  BACK_NOWHERE,    // there are several writers, or none is known
  BACK_TO_WRITER,  // whose guard may have been false
  BACK_ACROSS,     // a call or a return, on whose other side the register has the same value
} StepBack;

// Moves a point from a call to the return of the function that it called. Returns false if that is not known.
bool past_enter_call(CodeAnalysis *analysis, Past *past);
// One step towards what gave the register its value.
StepBack past_step_back(CodeAnalysis *analysis, Thread thread, const Past *later, Register where,
                        Past *earlier);

// Whether the guard of `code` is one that must have held, given that `ran` did run. One lane is elected to
// start a bulk copy, which cannot be worked out, and the copy's operands are prepared under the same guard.
bool guard_follows_from(CodeAnalysis *analysis, Code code, Code ran);
