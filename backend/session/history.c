#include "backend/session/history.h"

static void seen_deinit(Seen *seen) {
  index_free(&seen->digests);
  index_free(&seen->row_index);
  VEC_FREE(seen->rows);
}

void history_enter_stop(History *history, uint64_t stop_serial) {
  if (history->stop_serial == stop_serial) return;
  seen_deinit(&history->before);
  *history = (History){.before = history->now, .stop_serial = stop_serial};
}

bool history_note(History *history, uint64_t key, uint64_t value) {
  const size_t digest = value >> 1 ^ (value & 1) << 40;
  size_t earlier;
  // What `set var` has overwritten counts as this stop's past.
  if (index_find(&history->now.digests, key, &earlier) && earlier != digest)
    index_put(&history->before.digests, key, earlier);
  index_put(&history->now.digests, key, digest);
  return index_find(&history->before.digests, key, &earlier) && earlier != digest;
}

static LaneMask lanes_that_differ(const Seen *seen, uint64_t key, LaneMask among, const uint32_t *values) {
  size_t at;
  if (!index_find(&seen->row_index, key, &at)) return 0;
  const LaneWords *row = &seen->rows.items[at];
  LaneMask lanes = 0;
  EACH_LANE (lane, among & row->known) lanes |= row->values[lane] != values[lane] ? lane_bit(lane) : 0;
  return lanes;
}

static LaneWords *row_for(Seen *seen, uint64_t key) {
  size_t at = seen->rows.count;
  if (!index_find(&seen->row_index, key, &at)) {
    index_put(&seen->row_index, key, at);
    VEC_PUSH(seen->rows, (LaneWords){0});
  }
  return &seen->rows.items[at];
}

static void set_lanes(LaneWords *row, LaneMask lanes, const uint32_t *values) {
  EACH_LANE (lane, lanes) row->values[lane] = values[lane];
  row->known |= lanes;
}

LaneMask history_note_lanes(History *history, uint64_t key, LaneMask known,
                            const uint32_t values[WARP_SIZE]) {
  const LaneMask overwritten = lanes_that_differ(&history->now, key, known, values);
  LaneWords *row = row_for(&history->now, key);
  if (overwritten) set_lanes(row_for(&history->before, key), overwritten, row->values);
  set_lanes(row, known, values);
  return lanes_that_differ(&history->before, key, known, values);
}

void history_deinit(History *history) {
  seen_deinit(&history->now);
  seen_deinit(&history->before);
  *history = (History){0};
}

uint64_t key_of_block(Thread thread) {
  return hash_with(hash_with(thread.grid->device, thread.grid->id),
                   dim3_flatten(thread.warp->block, thread.grid->grid_dim));
}

uint64_t key_of_warp(Thread thread) { return hash_with(key_of_block(thread), thread.warp->first_thread); }

uint64_t key_of_thread(Thread thread) {
  return hash_with(key_of_block(thread), thread.warp->first_thread + thread.lane);
}
