// Finds where a NaN that is about to be stored was born.
//
// The GPU checks only what is stored, and by then the operands are long gone. So the block is run again on
// paper from the kernel's start, with its warps meeting at each barrier. Its inputs are read as they are now,
// and may have changed. A birth therefore counts only if the run comes to the same store, at the same
// address, with a NaN.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/catches/nan_marks.h"
#include "backend/analysis/dataflow/access.h"

typedef struct {
  Birth birth;
  bool is_certain;   // the same lanes have a NaN on paper, and no store was lost on the way
  bool is_too_long;  // the run was given up for that
} BirthSearch;

// `access` is the one that the thread is about to make.
BirthSearch find_nan_birth(CodeAnalysis *analysis, const Catch *caught, Thread thread, const Access *access);
