// Puts the steps of a value's history into words.
#pragma once

#include "backend/analysis/history/steps.h"
#include "backend/values/value.h"

typedef struct {
  const char *text;    // "R4 = data + 8 × R7", or "threadIdx.x"
  const char *value;   // NULL if it is not known
  const char *remark;  // why the trail ends, or what is in doubt; or NULL
  SourceLine place;    // of its instruction, in the user's own code if that has a line
  uint64_t pc;         // 0 if it is no instruction
} StepWords;

// `context` is for the recall's thread, and the words live in its arena.
StepWords step_words(const Recall *recall, const EvalContext *context, const HistorySteps *steps,
                     size_t number);
