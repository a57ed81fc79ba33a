// The Python stacks of a process, from its memory alone. That memory is untrusted, and may have been stopped
// in the middle of a change: a stack ends, and says so, at the first thing that is not what it should be.
#pragma once

#include "backend/base/arena.h"
#include "backend/target/host/python/layout.h"

enum { MOST_PYTHON_FRAMES = 1 << 20 };

typedef struct {
  const char *function, *file;  // frames of the same code share these pointers
  uint32_t line;                // 0 at an instruction that has none
  // An address in the native frame of the activation that runs it (see layout.h), or 0 if that is not known.
  uint64_t activation;
} PythonFrame;

typedef enum { STACK_WHOLE, STACK_TOO_DEEP, STACK_DAMAGED } PythonStackEnd;

// What one thread runs in one interpreter.
typedef struct {
  uint64_t pthread;         // the thread that it was made for; before 3.12, another may be using it
  VEC(PythonFrame) frames;  // innermost first
  PythonStackEnd end;
} PythonStack;

typedef struct {
  VEC(PythonStack) stacks;  // the newest interpreter's first, and none that is whole and empty
  bool is_partial;          // the list of interpreters or of threads is damaged
} PythonStacks;

// `runtime` is the address of _PyRuntime. The strings live in `arena`.
PythonStacks python_stacks_read(Peek *peek, const PythonLayout *layout, uint64_t runtime, Arena *arena);
void python_stacks_deinit(PythonStacks *stacks);
