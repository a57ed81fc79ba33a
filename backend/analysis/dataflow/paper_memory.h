// The stores that lanes have made on paper, laid over the target's memory. All zeros is none.
#pragma once

#include "backend/isa/interpreter.h"

typedef struct {
  uint32_t lane;  // whose local memory it is
  Store store;    // its address is a place, as access_place gives
} PaperStore;

// AUTO_FREE releases it.
typedef VEC(PaperStore) PaperMemory;

void paper_memory_store(PaperMemory *memory, uint32_t lane, const Store *store);
// `bytes` has what the target holds, if `is_known`. Puts the stores over it, and returns whether all of it is
// known then.
bool paper_memory_overlay(const PaperMemory *memory, uint32_t lane, Address place, uint32_t size,
                          uint8_t *bytes, bool is_known);
