// From a place as the user names it to its code and its line.
#pragma once

#include "backend/commands/handlers.h"

// An empty text is the focus. Gives no code, and no error, for a line that has none in a file that is known,
// and if `may_be_unloaded`, for a place that only the program's file has.
bool find_location(const Call *call, Arena *arena, const char *text, bool may_be_unloaded, Code *code,
                   SourceLine *place);
// The same, but it fails if there is no code.
bool find_code(const Call *call, Arena *arena, const char *text, Code *code, SourceLine *place);

// A stretch of a function's code that is all from one line.
typedef struct {
  const char *function;
  SourceLine place;
  uint64_t pc;  // 0 if it is not loaded
  uint64_t offset, size;
} LineExtent;

void describe_line_extent(const Call *call, LineExtent extent);
