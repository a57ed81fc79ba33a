// Finds CPython in a process, by the symbols that it exports for extension modules, and reads its stacks.
// Nothing is written to the process, and nothing is called in it.
#pragma once

#include "backend/target/host/library.h"
#include "backend/target/host/python/stacks.h"

typedef enum {
  PYTHON_ABSENT,
  PYTHON_UNREAD,
  PYTHON_READ,
  PYTHON_TOO_OLD,
  PYTHON_TOO_NEW,
  PYTHON_PRERELEASE,
  PYTHON_FREE_THREADED,
  PYTHON_UNKNOWN_BUILD,
} PythonStatus;

// All zeros is a process with no Python.
typedef struct {
  PythonStatus status;
  unsigned major, minor;   // 0 if it is too old to tell
  const Library *library;  // the one that has the interpreter
  bool is_embedded;        // that is some other program, which it is linked into
  LibrarySymbol loop;      // the function that runs bytecode
  PythonStacks all;
} Python;

// It borrows from `libraries`, which are the process's, and from `arena`.
Python python_find(Libraries *libraries, Arena *arena);
// Gives one that is PYTHON_UNREAD its version and its stacks, or a status that says why not.
void python_read(Python *python, Arena *arena);
void python_deinit(Python *python);

static inline bool python_has_code_at(const Python *python, uint64_t pc) {
  return python->library && pc >= python->library->code_start && pc < python->library->code_end;
}
static inline bool python_loop_is_at(const Python *python, uint64_t pc) {
  return pc - python->loop.address < python->loop.size;
}
