// The breakpoints, as a snapshot holds them.
#pragma once

#include "backend/symbols/source.h"

typedef struct {
  uint32_t id;
  bool enabled;
  SourceLine place;  // its file may be only the end of a path
  uint64_t pc;       // 0 while it is pending
  bool is_on_host;
} BreakpointMark;

// One for each breakpoint, however many marks it has.
typedef struct {
  uint32_t id;
  const char *wish;       // its location, shortened if it is long, and its condition
  const char *condition;  // or NULL
  bool enabled, temporary;
  bool is_on_line;  // the wish names the file and the line
  bool is_on_host;
  uint64_t hits, skipped, ignore_count;
  size_t command_count, place_count;
  const char *pending;   // why it has no code, or NULL
  const char *coverage;  // of a check, in words; else NULL
  const char *function;  // of its first place, or NULL
  SourceLine place;      // as a mark's
} BreakpointRow;
