// Reads and writes a stopped thread's registers and memory through the driver.
#include "backend/target/host/process.h"
#include "backend/target/live/live_internal.h"

enum { MOST_CACHED_THREADS = 256 };

void live_forget_reads(Live *live) {
  VEC_FREE(live->cache.threads);
  index_free(&live->cache.index);
  arena_release(live->cache.values);
  live->cache.values = NULL;
  live->cache.needs_whole_banks = false;
}

// What a warp's lanes have in common is kept with its first.
static CachedThread *cached(Live *live, Thread thread, bool per_lane) {
  const uint64_t key = (uint64_t)thread.grid->device << 32 | thread.warp->sm << 16 | thread.warp->slot << 8 |
                       (per_lane ? thread.lane : 0);
  size_t at;
  if (index_find(&live->cache.index, key, &at)) return &live->cache.threads.items[at];
  if (live->cache.threads.count == MOST_CACHED_THREADS) live_forget_reads(live);
  index_put(&live->cache.index, key, live->cache.threads.count);
  VEC_PUSH(live->cache.threads, (CachedThread){0});
  return &live->cache.threads.items[live->cache.threads.count - 1];
}

static bool read_resources(Live *live, Thread thread, DriverResources *resources) {
  CachedThread *warp = cached(live, thread, false);
  if (!warp->has_resources)
    warp->has_resources =
        DRIVER_CALL(&live->driver, warp_resources, WARP_OF(thread), &warp->resources) == DRIVER_OK;
  *resources = warp->resources;
  return warp->has_resources;
}

static DriverResult fetch_bank(Live *live, Thread thread, RegisterBank bank, RegisterValues *values) {
  const Driver *driver = &live->driver;
  const LiveDevice *device = live_device(live, thread.grid->device);
  DriverResources resources;
  values->count = PREDICATE_COUNT;
  switch (bank) {
    case BANK_PREDICATE:
      return DRIVER_CALL(driver, read_predicates, LANE_OF(thread), values->count, values->values);
    case BANK_UNIFORM_PREDICATE:
      return DRIVER_CALL(driver, read_uniform_predicates, WARP_OF(thread), values->count, values->values);
    case BANK_UNIFORM:
      values->count = MIN(device->uniform_count, MAX_REGISTERS);
      return DRIVER_CALL(driver, read_uniform, WARP_OF(thread), 0, values->count, values->values);
    default:
      values->count =
          read_resources(live, thread, &resources) ? resources.register_count : device->register_count;
      values->count = MIN(values->count, MAX_REGISTERS);
      return DRIVER_CALL(driver, read_registers, LANE_OF(thread), 0, values->count, values->values);
  }
}

static bool is_on_loan(Thread thread, RegisterBank bank) {
  return bank == BANK_GENERAL && has_lane(thread.warp->borrowing, thread.lane);
}

// Gives the registers that a check has borrowed their own values.
static bool read_loans(Target *target, Thread thread, RegisterValues *values) {
  bool has_any = false;
  for (size_t at = 0; at < SCRATCH_PAIRS; at++) {
    const uint32_t first = thread.warp->loans.firsts[at];
    const Address place = {SPACE_LOCAL, values->values[STACK_POINTER] + (uint32_t)loan_offset(at)};
    if (first && live_memory(target, thread, place, (uint8_t *)&values->values[first], PAIR_SIZE) != KNOWN)
      return false;
    has_any |= first != 0;
  }
  return has_any;
}

Availability live_registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  Live *live = live_of(target);
  const bool per_lane = bank == BANK_GENERAL || bank == BANK_PREDICATE;
  const CachedBank known = cached(live, thread, per_lane)->banks[bank];
  if (known.values) {
    values->count = known.count;
    memcpy(values->values, known.values, known.count * sizeof *known.values);
    return KNOWN;
  }
  if (fetch_bank(live, thread, bank, values) != DRIVER_OK) return UNKNOWN_READ_FAILED;
  if (is_on_loan(thread, bank) && !read_loans(target, thread, values)) return UNKNOWN_READ_FAILED;
  CachedThread *entry = cached(live, thread, per_lane);
  if (!live->cache.values) live->cache.values = arena_create();
  entry->banks[bank] = (CachedBank){
      arena_copy(live->cache.values, values->values, values->count, sizeof *values->values), values->count};
  return KNOWN;
}

// One register costs the driver over half as much as all of them. So when a thread needs a second, those that
// follow are taken to need one too.
bool live_lone_register(Target *target, Thread thread, uint32_t number, uint32_t *value) {
  Live *live = live_of(target);
  DriverResources resources;
  if (!read_resources(live, thread, &resources) || number >= resources.register_count) return false;
  if (is_on_loan(thread, BANK_GENERAL)) return false;
  CachedThread *known = cached(live, thread, true);
  if (known->banks[BANK_GENERAL].values) return false;
  live->cache.needs_whole_banks |= known->has_lone && known->lone_number != number;
  if (live->cache.needs_whole_banks) return false;
  if (!known->has_lone)
    known->has_lone =
        DRIVER_CALL(&live->driver, read_register, LANE_OF(thread), number, &known->lone_value) == DRIVER_OK;
  known->lone_number = number;
  if (known->has_lone) *value = known->lone_value;
  return known->has_lone;
}

// Pinned host memory is not the driver's to read: it tells where the bytes lie in the program.
static bool find_on_host(const Live *live, Thread thread, DriverResult result, uint64_t address,
                         uint64_t *host) {
  return result == DRIVER_HOST_ADDRESS &&
         DRIVER_CALL(&live->driver, host_address, thread.grid->device, address, host) == DRIVER_OK;
}

Availability live_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  const Live *live = live_of(target);
  const Driver *driver = &live->driver;
  const uint32_t count = (uint32_t)size;
  DriverResult result;
  switch (address.space) {
    case SPACE_SHARED:
      result = DRIVER_CALL(driver, read_shared, WARP_OF(thread), address.offset, bytes, count);
      break;
    case SPACE_LOCAL:
      result = DRIVER_CALL(driver, read_local, LANE_OF(thread), address.offset, bytes, count);
      break;
    case SPACE_PARAMETER:
      result = DRIVER_CALL(driver, read_parameters, WARP_OF(thread), address.offset, bytes, count);
      break;
    case SPACE_GENERIC:
      result = DRIVER_CALL(driver, read_generic, LANE_OF(thread), address.offset, bytes, count);
      break;
    default: result = DRIVER_CALL(driver, read_global, address.offset, bytes, count); break;
  }
  uint64_t host = 0;
  const bool ok = result == DRIVER_OK || (find_on_host(live, thread, result, address.offset, &host) &&
                                          process_read(live->engine.process, host, bytes, size));
  return ok ? KNOWN : UNKNOWN_READ_FAILED;
}

// The driver does not say where the windows are, so an address is tried: one that reads as generic but not
// as global is in a window, and the stack lies at the far end of its own.
Address live_resolve(Target *target, Thread thread, Address address) {
  uint8_t byte;
  if (live_memory(target, thread, (Address){SPACE_GLOBAL, address.offset}, &byte, 1) == KNOWN)
    return (Address){SPACE_GLOBAL, address.offset};
  if (live_memory(target, thread, address, &byte, 1) != KNOWN) return address;
  const uint64_t offset = address.offset % WINDOW_SIZE;
  return (Address){offset < WINDOW_SIZE / 2 ? SPACE_SHARED : SPACE_LOCAL, offset};
}

Availability live_shared_size(Target *target, Thread thread, uint32_t *size) {
  DriverResources resources;
  if (!read_resources(live_of(target), thread, &resources) || resources.shared_size >= WINDOW_SIZE)
    return UNKNOWN_READ_FAILED;
  *size = resources.shared_size;
  return KNOWN;
}

Availability live_constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                uint32_t *size) {
  const DriverResult result = DRIVER_CALL(&live_of(target)->driver, constant_bank, thread.grid->device,
                                          thread.grid->id, bank, address, size);
  return result == DRIVER_OK ? KNOWN : UNKNOWN_READ_FAILED;
}

Availability live_return_addresses(Target *target, Thread thread, Addresses *addresses) {
  uint64_t found[MAX_CALL_DEPTH];
  uint32_t depth = 0, system_depth = 0;
  if (DRIVER_CALL(&live_of(target)->driver, return_addresses, LANE_OF(thread), found, MAX_CALL_DEPTH, &depth,
                  &system_depth) != DRIVER_OK)
    return UNKNOWN_READ_FAILED;
  addresses->count = 0;
  for (uint32_t level = 0; level < MIN(depth, MAX_CALL_DEPTH); level++) VEC_PUSH(*addresses, found[level]);
  return KNOWN;
}

bool live_write_register(Target *target, Thread thread, Register where, uint32_t value, Error *error) {
  Live *live = live_of(target);
  const Driver *driver = &live->driver;
  if (is_on_loan(thread, where.bank))
    return FAIL(error, "A check is using this thread's registers just now. Step it once, and try again.");
  RegisterValues bank;
  if (live_registers(target, thread, where.bank, &bank) != KNOWN || where.number >= bank.count)
    return FAIL(error, "This thread has no register %s%u.", bank_prefix(where.bank), where.number);
  bank.values[where.number] = value != 0;
  live_forget_reads(live);
  DriverResult result;
  switch (where.bank) {
    case BANK_PREDICATE:
      result = DRIVER_CALL(driver, write_predicates, LANE_OF(thread), bank.count, bank.values);
      break;
    case BANK_UNIFORM_PREDICATE:
      result = DRIVER_CALL(driver, write_uniform_predicates, WARP_OF(thread), bank.count, bank.values);
      break;
    case BANK_UNIFORM:
      result = DRIVER_CALL(driver, write_uniform, WARP_OF(thread), where.number, value);
      break;
    default: result = DRIVER_CALL(driver, write_register, LANE_OF(thread), where.number, value); break;
  }
  return driver_check(driver, result, "write the register", error);
}

bool live_write_memory(Target *target, Thread thread, Address address, Bytes bytes, Error *error) {
  const Live *live = live_of(target);
  const Driver *driver = &live->driver;
  const uint32_t count = (uint32_t)bytes.size;
  DriverResult result;
  switch (address.space) {
    case SPACE_SHARED:
      result = DRIVER_CALL(driver, write_shared, WARP_OF(thread), address.offset, bytes.data, count);
      break;
    case SPACE_LOCAL:
      result = DRIVER_CALL(driver, write_local, LANE_OF(thread), address.offset, bytes.data, count);
      break;
    case SPACE_PARAMETER:
      result = DRIVER_CALL(driver, write_parameters, WARP_OF(thread), address.offset, bytes.data, count);
      break;
    case SPACE_GENERIC:
      result = DRIVER_CALL(driver, write_generic, LANE_OF(thread), address.offset, bytes.data, count);
      break;
    default: result = DRIVER_CALL(driver, write_global, address.offset, bytes.data, count); break;
  }
  uint64_t host = 0;
  if (find_on_host(live, thread, result, address.offset, &host) &&
      process_write(live->engine.process, host, bytes.data, bytes.size))
    return true;
  return driver_check(driver, result, "write the memory", error);
}
