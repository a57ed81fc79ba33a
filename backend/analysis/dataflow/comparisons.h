// Recovers the comparisons that sent a thread to an instruction, such as the call of a failed assertion.
//
// The driver's routine for that call overwrites the registers. So the thread is run again on paper from the
// start of its kernel, and each predicate carries the comparisons that went into it. Those of the last jump
// before it arrives are the answer. That it does arrive shows that the memory which it read still fails.
#pragma once

#include "backend/analysis/dataflow/paper_run.h"

typedef struct {
  uint64_t left, right;
  DataType type;
  uint32_t relation;  // the Orders of the test, or of its opposite: whichever held
  bool is_unordered;  // one is a NaN
} Comparison;

enum { MOST_COMPARISONS = 3 };

typedef struct {
  Comparison items[MOST_COMPARISONS];
  size_t count;
} Comparisons;

// None if the thread cannot be followed there.
Comparisons comparisons_leading_to(CodeAnalysis *analysis, Thread thread, Code code);
