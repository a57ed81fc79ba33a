// The values in the first comments of tests/programs. They are checked in dumps and on a live GPU alike.
#pragma once

#include "tests/support/test.h"

typedef struct {
  const char *program, *core;
  const char *stop;   // the breakpoint that leads there on a live GPU
  const char *focus;  // and the commands that do in both, separated by `;`
  const Expected *values;
} KnownValues;

// Ends with a row of NULLs.
extern const KnownValues known_values[];
void assert_known_values(const KnownValues *known, bool is_live);
