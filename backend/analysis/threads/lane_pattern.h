// Folds the values of a warp's lanes into one phrase: "all 7", "base + 4*lane", "2*lane, except lane 17", or
// a range and a sparkline.
#pragma once

#include "backend/base/arena.h"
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
  bool has_non_finite;  // it is a NaN or infinite, or has a member that is
  bool is_cut;          // its text leaves members out
} LaneSample;

// The phrase, and what it says. AUTO_FREE releases one that lane_pattern has returned.
typedef struct {
  const char *text;
  bool is_constant;     // one value, but for any exceptions
  bool has_exceptions;  // which end the phrase
  bool has_non_finite;  // it names a NaN or an infinity that only some lanes have
  bool has_unknown;
  // The sparkline, if there is one: where it starts in the text, after a space, and how many characters it
  // has.
  size_t bars_at;
  int bar_count;
} LanePattern;

LanePattern lane_pattern(const LaneSample samples[WARP_SIZE], SampleKind kind);

// The same to follow "x = ", with the odd lanes' own values: "7", "160 + lane" or "1.5, but nan in lane 13".
typedef struct {
  const char *text;   // NULL if no lane is known
  const char *brief;  // only the odd lane or the focused one, if that is shorter: "nan in lane 13"
  bool is_uniform, has_odd_lane, has_unknown;
} LanePhrase;

LanePhrase lane_phrase(Arena *arena, const LaneSample samples[WARP_SIZE], SampleKind kind, uint32_t focus);
