// Writes each name, piece of code and stack once, and finds it again by a key.
#include <string.h>

#include "backend/agent/agent.h"

enum { WAYS = 4 };
// An entry that is still in use is written again long before the log comes round to it. A stack is then at
// most this old when it is used, and the code that it names twice that.
enum { OLDEST_REUSED = RING_LOG_SIZE / 4 };

static LogSlot *ways_of(Recorder *recorder, uint64_t key) {
  return &recorder->log_index[key % (LOG_INDEX_SIZE / WAYS) * WAYS];
}

LogPlace log_find(Recorder *recorder, uint64_t key) {
  const LogSlot *ways = ways_of(recorder, key);
  for (const LogSlot *slot = ways; slot < ways + WAYS; slot++)
    if (slot->key == key && recorder->ring.header.log_end - slot->place < OLDEST_REUSED) return slot->place;
  return 0;
}

static void index_entry(Recorder *recorder, LogSlot entry) {
  LogSlot *ways = ways_of(recorder, entry.key), *oldest = ways;
  for (LogSlot *slot = ways; slot < ways + WAYS; slot++)
    if (slot->place < oldest->place) oldest = slot;
  *oldest = entry;
}

uint8_t *log_add(Recorder *recorder, uint64_t key, LogHeader header, LogPlace *place) {
  *place = 0;
  if (header.size > RING_LOG_ENTRY) return NULL;
  const uint64_t length = sizeof header + (header.size + sizeof header - 1) / sizeof header * sizeof header;
  LogPlace start = recorder->ring.header.log_end ? recorder->ring.header.log_end : sizeof header;
  // No entry is split by the end of the log.
  const uint64_t room = RING_LOG_SIZE - start % RING_LOG_SIZE;
  if (length > room) start += room;
  recorder->ring.header.log_end = start + length;

  uint8_t *entry = &recorder->ring.log[start % RING_LOG_SIZE];
  memcpy(entry, &header, sizeof header);
  index_entry(recorder, (LogSlot){.key = key, .place = start});
  *place = start;
  return entry + sizeof header;
}

LogPlace log_copy(Recorder *recorder, uint64_t key, LogHeader header, const void *bytes) {
  LogPlace place = log_find(recorder, key);
  uint8_t *room = place ? NULL : log_add(recorder, key, header, &place);
  if (room) memcpy(room, bytes, header.size);
  return place;
}
