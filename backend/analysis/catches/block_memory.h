// The memory that the warps of one block share when it is run again on paper. What has not been stored there
// is read from the GPU, as it is now. Each half word can carry a mark, which says where it came from.
#pragma once

#include "backend/analysis/dataflow/warp_view.h"

// 0 is none.
typedef uint32_t Mark;

typedef struct {
  uint8_t bytes[sizeof(uint32_t)];
  uint8_t written, known;  // a bit for each byte
  bool has_had_atomic;
  Mark marks[2];
} PaperWord;

// Its user sets the first two members.
typedef struct {
  CodeAnalysis *analysis;
  Thread real;  // a thread of the block that is still on the GPU
  VEC(PaperWord) words;
  Index by_place, windows;
  // A store has gone to a place that is not known, or memory as it is now has stood in for what it was.
  bool is_in_doubt;
} BlockMemory;

void block_memory_deinit(BlockMemory *memory);

// These take a thread's flat index, and an address as the instruction has it.
Address block_memory_place(BlockMemory *memory, Address address);
bool block_memory_load(BlockMemory *memory, uint32_t thread, Address address, uint32_t size, uint8_t *bytes);
// There is a mark for each word of the store.
void block_memory_store(BlockMemory *memory, uint32_t thread, const Store *store, const Mark *marks);
// Of at most one word. Returns false if nothing has been stored there.
bool block_memory_mark(BlockMemory *memory, uint32_t thread, Address address, uint32_t size, Mark *mark);
// For an atomic, whose result depends on the order of the threads. Loads then get what is there now.
void block_memory_forget(BlockMemory *memory, uint32_t thread, const Store *store);
