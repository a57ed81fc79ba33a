// Finds a position in some array by a 64-bit key. All zeros is an empty index.
#pragma once

#include "backend/base/memory.h"

typedef struct {
  uint64_t key;
  size_t position_plus_one;
} IndexSlot;

// AUTO_FREE releases it.
typedef struct {
  IndexSlot *slots;
  size_t count, capacity;
} Index;

bool index_find(const Index *index, uint64_t key, size_t *position);
void index_put(Index *index, uint64_t key, size_t position);
void index_free(Index *index);

// Keys are built up from their parts.
uint64_t hash_with(uint64_t key, uint64_t part);
uint64_t hash_with_text(uint64_t key, const char *part);

// In an array sorted by a uint64_t member, how many items have a value of at most `key`.
size_t count_up_to(const void *items, size_t count, size_t size, size_t member_offset, uint64_t key);
#define COUNT_UP_TO(items, count, member, key) \
  count_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), member), key)
