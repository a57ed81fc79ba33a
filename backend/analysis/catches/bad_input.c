#include "backend/analysis/catches/bad_input.h"

#include <math.h>

#include "backend/isa/real.h"

enum { CHUNK_SIZE = 1 << 20, MOST_BYTES = 64 << 20 };

static DataType type_of(Holder holder, DataType otherwise) {
  static const struct {
    const char *dtype;
    DataType type;
  } floats[] = {{"float16", DATA_F16}, {"bfloat16", DATA_BF16}, {"float32", DATA_F32}, {"float64", DATA_F64}};
  for (size_t at = 0; holder.tensor && at < COUNT_OF(floats); at++)
    if (same_text(holder.tensor->dtype, floats[at].dtype)) return floats[at].type;
  return holder.tensor ? DATA_NONE : otherwise;
}

// In a buffer of unknown type, all ones is more likely the integer -1.
static void scan_chunk(Bytes chunk, DataType type, BadInput start, BadInput *found) {
  const uint32_t size = data_size(type);
  const uint64_t exponent = float_largest(type) + 1;
  for (size_t at = 0; at + size <= chunk.size && !isnan(found->value); at += size) {
    uint64_t bits = 0;
    memcpy(&bits, chunk.data + at, size);
    if ((bits & exponent) != exponent || bits == low_bits(8 * size)) continue;
    const double value = float_to_double(bits, type);
    if (!found->address || isnan(value))
      *found = (BadInput){.address = start.address + at, .pointer = start.pointer, .value = value};
  }
}

BadInput find_bad_input(const InputSearch *search) {
  const LaunchMatch *match = search->match;
  BadInput found = {.address = 0};
  if (!match->count) return found;
  AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE, 1);
  uint64_t read = 0;
  VEC_EACH (pointer, match->pointers) {
    const Holder holder = holder_at(match->records, *pointer, match->launches[0]->event.serial);
    const DataType type = type_of(holder, search->type);
    if (!holder.buffer || !type || buffer_holds(holder.buffer, search->output)) continue;
    const uint64_t end = holder.buffer->address + holder_size(holder);
    for (uint64_t address = *pointer; address < end && read < MOST_BYTES && !isnan(found.value);
         address += CHUNK_SIZE) {
      const size_t size = MIN(end - address, CHUNK_SIZE);
      if (target_read(search->target, search->thread, (Address){SPACE_GLOBAL, address}, chunk, size) != KNOWN)
        break;
      scan_chunk((Bytes){chunk, size}, type, (BadInput){.address = address, .pointer = *pointer}, &found);
      read += size;
    }
  }
  return found;
}
