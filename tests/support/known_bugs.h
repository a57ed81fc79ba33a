// The faults of tests/programs/bugs.cu, the hangs of hangs.cu, and what Nsight Compute counts for
// accesses.cu. They are checked in dumps and on a live GPU alike.
#pragma once

#include "tests/support/test.h"

typedef struct {
  const char *name;
  const char *mark;  // the comment on its line; NULL for the name
  int block, thread, count;
  const char *words, *optimised_words;  // parts of the explanation
  const char *guesses;                  // in which builds it may be uncertain: 'G', 'O'
} KnownBug;

// Each ends with a row of NULLs.
extern const KnownBug known_faults[], known_hangs[];
// Check the result of an `explain` in the last batch.
void assert_fault_explained(size_t command, const KnownBug *bug, bool is_optimised);
void assert_hang_explained(size_t command, const KnownBug *bug, bool is_optimised);

enum { PATTERN_COUNT = 12 };

typedef struct {
  const char *type;
  uint32_t size;
  uint32_t wavefronts[PATTERN_COUNT], sectors[PATTERN_COUNT];
} CountedAccess;

extern const CountedAccess counted_accesses[3];
// Focuses each pattern's warp in turn and runs the command there. Pattern P's result is number `setup + 2P +
// 1`.
void batch_over_patterns(const char *target, const char *const *setup, const char *command);
