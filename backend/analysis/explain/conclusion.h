// What an explanation has found, in the form that the screen's banner and maps need. It never changes once it
// has been made.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/threads/survey.h"

typedef struct {
  Arena *arena;
  const Answer *answer;
  const Survey *survey;  // with the culprits, and those who wait, marked
  SourceLine place;
  bool is_certain;
  bool has_bad_value;      // an address or a test, which `why` can follow back
  bool is_cut_short;       // there may be more culprits
  uint64_t culprit_count;  // of the resident ones
  const ThreadId *gone;    // the culprits that have exited
  size_t gone_count;
} Conclusion;
