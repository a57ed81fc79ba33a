// Folds the values of a warp's lanes into one phrase: "all 7", "base + 4*lane", "2*lane, except lane 17", or
// a range and a sparkline.
#pragma once

#include "backend/values/number.h"

typedef enum {
  SAMPLES_TEXT,  // only equal or not
  SAMPLES_INTEGER,
  SAMPLES_HEX,
  SAMPLES_ADDRESS,
  SAMPLES_FLOAT,
  SAMPLES_DOUBLE,
} SampleKind;

typedef struct {
  Availability availability;
  const char *text;
  Number number;
} LaneSample;

// The caller frees the result.
char *lane_pattern(const LaneSample samples[WARP_SIZE], SampleKind kind);
// Where the bars of such a phrase start, after a space; NULL if it has none.
const char *lane_pattern_bars(const char *phrase);
