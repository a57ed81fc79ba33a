// Where CPython keeps what a stack is read from, on x86-64 and with the GIL. tests/python/test_layouts.c
// holds every number against each version's headers.
#pragma once

#include "backend/target/host/python/peek.h"

// Minor versions of Python 3.
enum { OLDEST_PYTHON = 9, NEWEST_PYTHON = 14 };

// Before 3.11 no variable has the version, and the file can have any name. So a release is told by a function
// that it was the first to export.
#define FIRST_IN_PYTHON_3_9 "PyCMethod_New"
#define FIRST_IN_PYTHON_3_10 "Py_NewRef"

// Takes Py_Version. Layouts change until the first release candidate.
static inline bool python_is_final(uint32_t version) {
  enum { RELEASE_CANDIDATE = 0xc };
  return (version >> 4 & 0xf) >= RELEASE_CANDIDATE;
}

// An activation is one call of the interpreter's loop, in C. It runs one frame, and from 3.11 on also the
// Python functions which that calls directly. 3.10 and 3.11 keep a record of each on the C stack.
typedef enum {
  RUNTIME_INTERPRETERS,
  INTERPRETER_NEXT,
  INTERPRETER_THREADS,
  THREAD_NEXT,
  THREAD_INTERPRETER,
  THREAD_PTHREAD,
  THREAD_FRAME,
  THREAD_ACTIVATION,
  ACTIVATION_CALLER,
  ACTIVATION_FRAME,
  FRAME_CALLER,
  FRAME_CODE,
  FRAME_POSITION,
  FRAME_OWNER,
  CODE_FILE,
  CODE_NAME,
  CODE_FIRST_LINE,
  CODE_LINES,
  CODE_BYTECODE,
  CODE_SERIAL,    // which no other code of its interpreter has had; 0 once they have run out
  CODE_PROLOGUE,  // how many instructions set a frame up
  STRING_ASCII_HEADER,
  STRING_WIDE_HEADER,
  PYTHON_FIELD_COUNT
} PythonField;

// What all the versions have in common.
enum {
  OBJECT_TYPE = 8,
  TYPE_NAME = 24,
  TYPE_FLAGS = 168,
  TYPE_IS_BYTES = 1 << 27,
  TYPE_IS_STRING = 1 << 28,
  BYTES_SIZE = 16,
  BYTES_DATA = 32,
  STRING_LENGTH = 16,
  STRING_STATE = 32,
  // A string's state has its bytes for each character in three bits, and then two flags.
  STRING_WIDTH_SHIFT = 2,
  STRING_WIDTH_MASK = 7,
  STRING_IS_COMPACT = 1 << 5,
  STRING_IS_ASCII = 1 << 6,
  CODE_TAG_BITS = 3,  // in a frame's pointer to its code
  INSTRUCTION_BYTES = 2,
  OWNED_BY_GENERATOR = 1,
  OWNED_BY_ACTIVATION = 3,  // from 3.12 on: a frame with no code, on the C stack
  PUBLISHED_FREE_THREADED = 16,
};

// From 3.13 on, the runtime starts with a table of offsets. A number with this bit says where in that table
// the offset is.
enum { PUBLISHED = 1 << 30 };

// 0 also for a field that the version lacks.
uint32_t python_known_offset(unsigned minor, PythonField field);

typedef struct {
  unsigned minor;
  uint32_t at[PYTHON_FIELD_COUNT];
} PythonLayout;

typedef enum { LAYOUT_KNOWN, LAYOUT_FREE_THREADED, LAYOUT_UNKNOWN } LayoutVerdict;

// `runtime` is the address of _PyRuntime.
LayoutVerdict python_layout_read(Peek *peek, uint64_t runtime, unsigned minor, PythonLayout *layout);
