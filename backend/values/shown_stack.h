// A stack as it was at an instruction that the thread has since passed.
//
// A warp that has faulted, or waits at a barrier, stands past the instruction that did it: often on another
// line, and in or out of other inlined calls. Its stack would then name one place and the explanation
// another, and no frame would lead from the header that has the instruction to the user's line.
#pragma once

#include "backend/values/stack.h"

// The frames [first, end) of a stack, which all have one instruction.
typedef struct {
  Code code;
  size_t first, end;
} ShownFrames;

// Gives the call that holds `code` the frames and lines of that instruction. Those that the thread is still
// in keep their variables, as they are now; those that it has left have none.
ShownFrames stack_show_at(Stack *stack, Code code);
