#include "backend/base/index.h"

#include "backend/base/reader.h"

static IndexSlot *slot_for(const Index *index, uint64_t key) {
  for (size_t at = (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32;; at++) {
    IndexSlot *slot = &index->slots[at & (index->capacity - 1)];
    if (!slot->position_plus_one || slot->key == key) return slot;
  }
}

bool index_find(const Index *index, uint64_t key, size_t *position) {
  const size_t found = index->count ? slot_for(index, key)->position_plus_one : 0;
  if (found) *position = found - 1;
  return found;
}

void index_put(Index *index, uint64_t key, size_t position) {
  if (2 * index->count >= index->capacity) {
    const Index old = *index;
    index->capacity = MAX(16, 2 * old.capacity);
    index->slots = xcalloc(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
      if (old.slots[i].position_plus_one) *slot_for(index, old.slots[i].key) = old.slots[i];
    free(old.slots);
  }
  IndexSlot *slot = slot_for(index, key);
  index->count += !slot->position_plus_one;
  *slot = (IndexSlot){key, position + 1};
}

void index_free(Index *index) {
  free(index->slots);
  *index = (Index){0};
}

size_t count_up_to(const void *items, size_t count, size_t size, size_t member_offset, uint64_t key) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = low + (count - low) / 2;
    uint64_t value;
    memcpy(&value, (const uint8_t *)items + middle * size + member_offset, sizeof value);
    if (value <= key)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

uint64_t hash_with(uint64_t key, uint64_t part) {
  const uint64_t parts[] = {key, part};
  return bytes_hash((Bytes){(const uint8_t *)parts, sizeof parts});
}

uint64_t hash_with_text(uint64_t key, const char *part) {
  return hash_with(key, bytes_hash(bytes_of_text(part)));
}
