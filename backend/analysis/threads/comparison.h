// Compares the surveys of a job's ranks: merges their groups, and finds the ranks that differ. Places are
// compared by function, file and line, since one address can hold different code in two dumps.
#pragma once

#include "backend/analysis/threads/survey.h"

// Ranks are known here by their positions among the surveys.
typedef struct {
  Group group;        // its counts are sums, and its first thread is one of `first_rank`
  size_t first_rank;  // the oddest that has it
  VEC(size_t) ranks;  // rising
} MergedGroup;

typedef struct {
  size_t rank;
  bool differs;  // at most half of the ranks are like it
} RankStanding;

// It points into the surveys.
typedef struct {
  VEC(RankStanding) order;  // the oddest first
  VEC(MergedGroup) groups;  // in that order, and then those that the fewest ranks share
} RankComparison;

void comparison_init(RankComparison *comparison, const Survey *const *surveys, size_t count);
void comparison_deinit(RankComparison *comparison);
