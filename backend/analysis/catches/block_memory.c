#include "backend/analysis/catches/block_memory.h"

enum { WORD_SIZE = 4, HALF_SIZE = 2 };

void block_memory_deinit(BlockMemory *memory) {
  VEC_FREE(memory->words);
  index_free(&memory->by_place);
  index_free(&memory->windows);
}

// Telling what a generic address is costs several calls of the driver, so that is kept for each window.
Address block_memory_place(BlockMemory *memory, Address address) {
  if (address.space == SPACE_SHARED) return (Address){SPACE_SHARED, address.offset % WINDOW_SIZE};
  if (address.space != SPACE_GENERIC) return address;
  size_t space;
  if (!index_find(&memory->windows, address.offset / WINDOW_SIZE, &space)) {
    space = access_place(memory->analysis, memory->real, address).space;
    index_put(&memory->windows, address.offset / WINDOW_SIZE, space);
  }
  return space_is_window((Space)space) ? (Address){(Space)space, address.offset % WINDOW_SIZE}
                                       : (Address){SPACE_GLOBAL, address.offset};
}

static uint64_t word_key(uint32_t thread, Space space, uint64_t offset) {
  return hash_with(hash_with(hash_with(0, space), space == SPACE_LOCAL ? thread : 0), offset / WORD_SIZE);
}

// NULL if nothing has been stored in it.
static PaperWord *find_word(const BlockMemory *memory, uint32_t thread, Space space, uint64_t offset) {
  size_t at;
  return index_find(&memory->by_place, word_key(thread, space, offset), &at) ? &memory->words.items[at]
                                                                             : NULL;
}

bool block_memory_load(BlockMemory *memory, uint32_t thread, Address address, uint32_t size, uint8_t *bytes) {
  const Address place = block_memory_place(memory, address);
  // A part of the stack that has never been written may hold anything, as around a bit field.
  memset(bytes, 0, size);
  const bool is_read = place.space == SPACE_LOCAL || target_read(memory->analysis->inspector.target,
                                                                 memory->real, place, bytes, size) == KNOWN;
  const PaperWord *word = NULL;
  for (uint32_t at = 0; at < size; at++) {
    const uint32_t byte = (uint32_t)((place.offset + at) % WORD_SIZE);
    if (!at || !byte) word = find_word(memory, thread, place.space, place.offset + at);
    const bool is_stored = word && word->written >> byte & 1;
    if (is_stored ? !(word->known >> byte & 1) : !is_read) return false;
    memory->is_in_doubt |= word && word->has_had_atomic;
    if (is_stored) bytes[at] = word->bytes[byte];
  }
  return true;
}

static PaperWord *make_word(BlockMemory *memory, uint32_t thread, Space space, uint64_t offset) {
  PaperWord *word = find_word(memory, thread, space, offset);
  if (word) return word;
  index_put(&memory->by_place, word_key(thread, space, offset), memory->words.count);
  VEC_PUSH(memory->words, (PaperWord){.written = 0});
  return &memory->words.items[memory->words.count - 1];
}

void block_memory_store(BlockMemory *memory, uint32_t thread, const Store *store, const Mark *marks) {
  memory->is_in_doubt |= store->kind == STORE_ANYWHERE;
  if (store->kind == STORE_NONE || store->kind == STORE_ANYWHERE) return;
  const Address place = block_memory_place(memory, store->address);
  for (uint32_t at = 0; at < MIN(store->size, LARGEST_ACCESS); at++) {
    const uint32_t byte = (uint32_t)((place.offset + at) % WORD_SIZE);
    const uint8_t bit = (uint8_t)(1U << byte);
    PaperWord *word = make_word(memory, thread, place.space, place.offset + at);
    word->written |= bit;
    word->known &= (uint8_t)~bit;
    word->marks[byte / HALF_SIZE] = marks[at / WORD_SIZE];
    if (store->kind != STORE_KNOWN) continue;
    word->known |= bit;
    word->bytes[byte] = store->bytes[at];
  }
}

bool block_memory_mark(BlockMemory *memory, uint32_t thread, Address address, uint32_t size, Mark *mark) {
  const Address place = block_memory_place(memory, address);
  const PaperWord *word = find_word(memory, thread, place.space, place.offset);
  const uint32_t byte = (uint32_t)(place.offset % WORD_SIZE);
  if (!word || !(word->written >> byte & 1)) return false;
  *mark = word->marks[byte / HALF_SIZE];
  if (!*mark && size > HALF_SIZE) *mark = word->marks[1];
  return true;
}

void block_memory_forget(BlockMemory *memory, uint32_t thread, const Store *store) {
  const Address place = block_memory_place(memory, store->address);
  for (uint32_t at = 0; at < store->size; at += WORD_SIZE)
    *make_word(memory, thread, place.space, place.offset + at) = (PaperWord){.has_had_atomic = true};
}
