// CPython's tables from bytecode to lines, in their three formats: those of 3.9, of 3.10, and from 3.11 on.
#pragma once

#include "backend/base/reader.h"

typedef struct {
  uint64_t end;   // in bytes of bytecode; it starts where the one before it ends
  uint32_t line;  // 0 for instructions that belong to none
} PythonRange;

typedef VEC(PythonRange) PythonLines;

// The table is untrusted. The caller frees the result, which is empty if it makes no sense.
PythonLines python_lines_decode(unsigned minor, Bytes table, int32_t first_line);
// False if the offset lies outside the code.
bool python_lines_find(const PythonLines *lines, uint64_t offset, uint32_t *line);
