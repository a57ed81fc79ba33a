#include "backend/session/history.h"

void history_enter_stop(History *history, uint64_t stop_serial) {
  if (history->stop_serial == stop_serial) return;
  index_free(&history->before);
  *history = (History){.before = history->now, .stop_serial = stop_serial};
}

bool history_note(History *history, uint64_t key, uint64_t value) {
  const size_t digest = value >> 1 ^ (value & 1) << 40;
  size_t earlier;
  // What `set var` has overwritten counts as this stop's past.
  if (index_find(&history->now, key, &earlier) && earlier != digest)
    index_put(&history->before, key, earlier);
  index_put(&history->now, key, digest);
  return index_find(&history->before, key, &earlier) && earlier != digest;
}

void history_deinit(History *history) {
  index_free(&history->now);
  index_free(&history->before);
  *history = (History){0};
}

uint64_t key_of_block(Thread thread) {
  return hash_with(hash_with(thread.grid->device, thread.grid->id),
                   dim3_flatten(thread.warp->block, thread.grid->grid_dim));
}

uint64_t key_of_thread(Thread thread) {
  return hash_with(key_of_block(thread), thread.warp->first_thread + thread.lane);
}
