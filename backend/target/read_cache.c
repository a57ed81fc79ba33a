#include "backend/target/read_cache.h"

// A line never crosses a page, and holds a warp's worth of doubles.
enum { LINE_SIZE = 256, LINE_COUNT = 1024 };

typedef struct {
  uint64_t space, grid, block, offset, size;
} LineKey;

typedef struct {
  LineKey key;
  Availability availability;
  Address resolved;
  uint8_t bytes[LINE_SIZE];
} Line;

typedef struct {
  Target target;
  Target *inner;
  Line lines[LINE_COUNT];
} ReadCache;

static Target *inner_of(Target *target) { return ((ReadCache *)target)->inner; }

// A line that holds something else is taken over, and `is_new` is set.
static Line *line_for(Target *target, Thread thread, Address address, size_t size, bool *is_new) {
  const LineKey key = {
      address.space, (uint64_t)thread.warp->grid + 1,
      address.space == SPACE_SHARED ? dim3_flatten(thread.warp->block, thread.grid->grid_dim) : 0,
      address.offset, size};
  const uint64_t hash = bytes_hash((Bytes){(const uint8_t *)&key, sizeof key});
  Line *line = &((ReadCache *)target)->lines[(hash ^ hash >> 32) % LINE_COUNT];
  *is_new = memcmp(&line->key, &key, sizeof key) != 0;
  line->key = key;
  return line;
}

static const Line *fetch(Target *target, Thread thread, Address address, size_t size) {
  Target *inner = inner_of(target);
  bool is_new;
  Line *line = line_for(target, thread, address, size, &is_new);
  if (is_new) line->availability = inner->reads->memory(inner, thread, address, line->bytes, size);
  return line;
}

static Availability memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  Target *inner = inner_of(target);
  if (address.space == SPACE_LOCAL || address.space == SPACE_GENERIC || size > LINE_SIZE)
    return inner->reads->memory(inner, thread, address, bytes, size);
  size_t into = address.offset % LINE_SIZE;
  const Line *line = address.space != SPACE_PARAMETER && into + size <= LINE_SIZE
                         ? fetch(target, thread, (Address){address.space, address.offset - into}, LINE_SIZE)
                         : NULL;
  // The rest of the line may lie beyond what can be read.
  if (!line || line->availability != KNOWN) {
    line = fetch(target, thread, address, size);
    into = 0;
  }
  if (line->availability == KNOWN) memcpy(bytes, line->bytes + into, size);
  return line->availability;
}

static Address resolve(Target *target, Thread thread, Address address) {
  Target *inner = inner_of(target);
  const uint64_t into = address.offset % LINE_SIZE;
  bool is_new;
  Line *line = line_for(target, thread, (Address){SPACE_GENERIC, address.offset - into}, 0, &is_new);
  // An address that could not be placed says nothing of its neighbours.
  if (is_new || line->resolved.space == SPACE_GENERIC) {
    line->resolved = inner->reads->resolve(inner, thread, address);
    line->resolved.offset -= into;
  }
  return (Address){line->resolved.space, line->resolved.offset + into};
}

static Availability constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                  uint32_t *size) {
  Target *inner = inner_of(target);
  bool is_new;
  Line *line = line_for(target, thread, (Address){SPACE_CONSTANT, bank}, SIZE_MAX, &is_new);
  if (is_new) {
    *size = 0;
    line->availability = inner->reads->constant_bank(inner, thread, bank, &line->resolved.offset, size);
    memcpy(line->bytes, size, sizeof *size);
  }
  *address = line->resolved.offset;
  memcpy(size, line->bytes, sizeof *size);
  return line->availability;
}

static void destroy(Target *target) { free(target); }

static const GpuState *state(Target *target, Error *error) {
  return inner_of(target)->reads->state(inner_of(target), error);
}

static Availability registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  return inner_of(target)->reads->registers(inner_of(target), thread, bank, values);
}

static bool lone_register(Target *target, Thread thread, uint32_t number, uint32_t *value) {
  return inner_of(target)->reads->lone_register &&
         inner_of(target)->reads->lone_register(inner_of(target), thread, number, value);
}

static Availability shared_size(Target *target, Thread thread, uint32_t *size) {
  return inner_of(target)->reads->shared_size(inner_of(target), thread, size);
}

static Availability return_addresses(Target *target, Thread thread, Addresses *addresses) {
  return inner_of(target)->reads->return_addresses(inner_of(target), thread, addresses);
}

Target *read_cache_create(Target *inner) {
  static const TargetReads reads = {.destroy = destroy,
                                    .state = state,
                                    .registers = registers,
                                    .memory = memory,
                                    .resolve = resolve,
                                    .shared_size = shared_size,
                                    .constant_bank = constant_bank,
                                    .return_addresses = return_addresses,
                                    .lone_register = lone_register};
  ReadCache *cache = xcalloc(1, sizeof *cache);
  cache->target.reads = &reads;
  cache->target.detours = inner->detours;
  cache->inner = inner;
  return &cache->target;
}
