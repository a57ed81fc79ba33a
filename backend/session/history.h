// Remembers what the screen showed at the last stop, so that changes can be marked.
#pragma once

#include "backend/base/index.h"
#include "backend/target/gpu_state.h"

// All zeros is an empty one.
typedef struct {
  Index now, before;
  uint64_t stop_serial;
} History;

void history_enter_stop(History *history, uint64_t stop_serial);
// Notes a value, and returns whether it was seen, and different, at the last stop.
bool history_note(History *history, uint64_t key, uint64_t value);
void history_deinit(History *history);

// The owners of values; hash_with adds the rest of a key.
uint64_t key_of_block(Thread thread);
uint64_t key_of_thread(Thread thread);
