// Sorts samples into the few classes that a map can tell apart. A painting never changes, and lives as long
// as its arena is held.
#pragma once

#include "backend/target/gpu_state.h"

typedef enum {
  TONE_ABSENT,
  TONE_INACTIVE,
  TONE_FALSE,
  TONE_PENDING,
  TONE_RANGE,  // one of RANGE_COUNT equal parts of the span of the usual numbers
  TONE_NAMED,
  TONE_OTHERS,  // the names for which no glyph is left
  TONE_UNKNOWN,
  TONE_LOW,  // far below the usual numbers
  TONE_HIGH,
  TONE_TRUE,
  TONE_INFINITE,
  TONE_NAN,
  TONE_KIND_COUNT
} ToneKind;

enum { RANGE_COUNT = 4, MOST_NAMED_TONES = 30 };

typedef struct {
  ToneKind kind;
  uint32_t step;  // counts ranges from the lowest, and names from the commonest
  const char *label;
  uint64_t threads;
  bool is_odd;
} Tone;

typedef struct {
  Arena *arena;
  const GpuState *gpu;
  const char *name;
  // From least to most remarkable, so that the last wins a shared cell. The first is TONE_ABSENT.
  const Tone *tones;
  size_t tone_count;
  const uint8_t *lanes;  // WARP_SIZE tones for each warp
  const uint8_t *warps;  // the last among each one's lanes
} Painting;

struct Samples;
const Painting *painting_create(const struct Samples *samples, const char *name);
uint8_t painting_tone(const Painting *painting, Thread thread);
// The first thread with the most remarkable tone among `count` warps from `first`.
Thread painting_oddest(const Painting *painting, size_t first, size_t count);
// The odd threads come by tone, the most remarkable first, and neighbouring lanes that are alike count as
// one. This gives the first for no thread, and none after the last.
Thread painting_next_odd(const Painting *painting, Thread after);
