#include "backend/isa/mbarrier.h"

#include "backend/isa/encoding.h"

// Each count is kept negated, so that it goes up to 0.
static uint32_t count_in(uint64_t word, uint32_t first, uint32_t width) {
  return (uint32_t)((0 - encoding_field(word, first, width)) & low_bits(width));
}

bool mbarrier_decode(uint64_t word, Mbarrier *mbarrier) {
  enum { EXPECTED = 1, BYTES = 21, MISSING = 43, PHASE = 63, ARRIVAL_BITS = 20, BYTE_BITS = 21 };
  const int32_t sign = 1 << (BYTE_BITS - 1);
  *mbarrier = (Mbarrier){.phase = (uint32_t)(word >> PHASE),
                         .expected = count_in(word, EXPECTED, ARRIVAL_BITS),
                         .missing = count_in(word, MISSING, ARRIVAL_BITS),
                         .bytes = ((int32_t)count_in(word, BYTES, BYTE_BITS) ^ sign) - sign};
  // One that lacks nothing has gone on to its next phase.
  const bool lacks_something = mbarrier->missing || mbarrier->bytes;
  return mbarrier->expected && mbarrier->missing <= mbarrier->expected && lacks_something;
}

bool mbarrier_lets_pass(Mbarrier mbarrier, uint32_t ticket) { return ticket >> 31 != mbarrier.phase; }
