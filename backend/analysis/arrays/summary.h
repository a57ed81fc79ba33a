// Sums an array up.
#pragma once

#include "backend/analysis/arrays/array_stream.h"

typedef struct {
  uint64_t nans, infinities, finite;
  uint64_t first_nan;      // a position, if there are any
  Number least, greatest;  // these two and the mean are of the finite elements, if there are any
  double mean;
} ArraySummary;

bool array_summarise(const EvalContext *context, const NumberArray *array, Progress *progress,
                     ArraySummary *summary, Error *error);
