// What a thread is about to make of memory that is watched.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/dataflow/code_analysis.h"

// Of the first unit that it changes, or else of the first that it touches. A value that is not known is
// empty.
typedef struct {
  uint64_t index;
  Label before, after;
  bool is_atomic;
} WatchedChange;

WatchedChange find_watched_change(CodeAnalysis *analysis, Thread thread, const Watched *watched);
// "block 3, thread 7 is about to change `flag` from 0 to 1"
void watched_change_add_words(const WatchedChange *change, Thread thread, const Watched *watched, Text *text);
