// From an instruction to its source lines, and back: one answer for -G and -lineinfo builds.
#pragma once

#include "backend/symbols/debug_info.h"
#include "backend/symbols/source.h"

// One level of an instruction's chain of inlined calls.
typedef struct {
  const char *function;
  const SourceRef *file;  // NULL with no line information
  uint32_t line;
  bool inlined;
  uint64_t instance;   // tells apart the copies of a function that were inlined at different calls
  const Scope *scope;  // the innermost one at this level, under -G
} SourcePosition;

typedef VEC(SourcePosition) SourcePositions;

// Replaces `places` with the chain, innermost first. It has at least one level if the code has a function.
void places_at(Code code, SourcePositions *places);
SourcePosition innermost_place(Code code);
static inline SourceLine place_line(const SourcePosition *place) {
  return (SourceLine){place->file ? place->file->path : NULL, place->line};
}
bool place_same_line(const SourcePosition *a, const SourcePosition *b);

// Where a breakpoint on the function goes: past the prologue under -G, so that its arguments can be read.
Code function_body(Function *function);
// Adds the start of every copy of the functions with this name, inlined ones too.
void find_function(Module *module, const char *name, Codes *found);
// The first of the module's files whose path ends with `file`, or NULL.
const SourceRef *find_file(Module *module, const char *file);
// Adds where execution enters the line. A line with no code of its own stands for the next one in the same
// function. Returns the line that was used, or 0.
uint32_t find_line(Module *module, const char *file, uint32_t line, Codes *found);
