// Remembers what the screen showed at the last stop, so that changes can be marked.
#pragma once

#include "backend/base/index.h"
#include "backend/target/gpu_state.h"

// One register in the lanes of a warp.
typedef struct {
  LaneMask known;
  uint32_t values[WARP_SIZE];
} LaneWords;

// What has been seen at one stop.
typedef struct {
  Index digests;
  Index row_index;  // into `rows`
  VEC(LaneWords) rows;
} Seen;

// All zeros is an empty one.
typedef struct {
  Seen now, before;
  uint64_t stop_serial;
} History;

void history_enter_stop(History *history, uint64_t stop_serial);
// Notes a value, and returns whether it was seen, and different, at the last stop.
bool history_note(History *history, uint64_t key, uint64_t value);
// The same for a whole warp, which has thousands of registers, in one entry. Returns the lanes that differ.
LaneMask history_note_lanes(History *history, uint64_t key, LaneMask known, const uint32_t values[WARP_SIZE]);
void history_deinit(History *history);

// The owners of values; hash_with adds the rest of a key.
uint64_t key_of_block(Thread thread);
uint64_t key_of_warp(Thread thread);
uint64_t key_of_thread(Thread thread);
