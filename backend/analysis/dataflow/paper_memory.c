#include "backend/analysis/dataflow/paper_memory.h"

// Each load looks at every store. Past this many, memory counts as unknown.
enum { MOST_STORES = 4096 };

void paper_memory_store(PaperMemory *memory, uint32_t lane, const Store *store) {
  if (memory->count < MOST_STORES) VEC_PUSH(*memory, (PaperStore){.lane = lane, .store = *store});
}

static bool may_share_memory(const PaperStore *earlier, uint32_t lane, Address place) {
  const Space space = earlier->store.address.space;
  if (place.space == SPACE_LOCAL && earlier->lane != lane) return false;
  return space == place.space || (space == SPACE_GENERIC && earlier->store.kind == STORE_ANYWHERE);
}

bool paper_memory_overlay(const PaperMemory *memory, uint32_t lane, Address place, uint32_t size,
                          uint8_t *bytes, bool is_known) {
  if (memory->count == MOST_STORES) return false;
  uint64_t unknown_bytes = is_known ? 0 : low_bits(size);
  VEC_EACH (earlier, *memory) {
    const Store *store = &earlier->store;
    if (!may_share_memory(earlier, lane, place)) continue;
    if (store->kind == STORE_ANYWHERE) {
      unknown_bytes = low_bits(size);
      continue;
    }
    const bool overlaps =
        place.offset - store->address.offset < store->size || store->address.offset - place.offset < size;
    for (uint32_t at = 0; overlaps && at < size; at++) {
      const uint64_t into = place.offset + at - store->address.offset;
      if (into >= store->size) continue;
      bytes[at] = store->bytes[into];
      unknown_bytes &= ~(1ULL << at);
      if (store->kind != STORE_KNOWN) unknown_bytes |= 1ULL << at;
    }
  }
  return !unknown_bytes;
}
