// Python's code objects, read from a process's memory. Each is checked to be what it should be, and is read
// once however many frames run it.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/index.h"
#include "backend/target/host/python/layout.h"
#include "backend/target/host/python/lines.h"

typedef struct {
  // Neither has control characters. A name is UTF-8, and a path is the bytes that the file system has.
  const char *name, *file;
  int32_t first_line;
  int32_t prologue;  // in instructions
  PythonLines lines;
} PythonCode;

// Set the borrowed fields, and leave the rest zero.
typedef struct {
  Peek *peek;
  const PythonLayout *layout;
  Arena *arena;  // for the strings

  VEC(PythonCode) known;
  Index index;
  uint64_t bytes_read;
} PythonCodes;

// A string's characters as a name or a path above; NULL if Python has none of that width.
const char *python_text(Bytes characters, size_t width, Arena *arena);

void python_codes_deinit(PythonCodes *codes);
// NULL if there is no code object there. It lasts until the next call.
const PythonCode *python_code_at(PythonCodes *codes, uint64_t address);
