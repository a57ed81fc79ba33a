#include "backend/target/core/core.h"

#include "backend/base/index.h"
#include "backend/target/core/core_file.h"
#include "backend/target/core/core_index.h"

enum { MOST_RETURN_ROWS = 1 << 16 };

typedef struct {
  Target target;
  CoreFile file;
  CoreTable table;
  CoreIndex index;
} Core;

static const CoreIndex *index_of(const Target *target) { return &((const Core *)target)->index; }
static const CoreWarp *warp_of(const Target *target, Thread thread) {
  return &index_of(target)->warps.items[thread.warp->handle];
}
static const CoreGrid *grid_of(const Target *target, Thread thread) {
  return &index_of(target)->grids.items[thread.warp->grid];
}

static void destroy(Target *target) {
  Core *core = (Core *)target;
  detours_deinit(&target->detours);
  core_index_deinit(&core->index);
  core_table_deinit(&core->table);
  core_file_close(&core->file);
  free(core);
}

static const GpuState *state(Target *target, Error *error) {
  (void)error;
  arena_retain(index_of(target)->state->arena);
  return index_of(target)->state;
}

static Availability registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  const CoreWarp *warp = warp_of(target, thread);
  const CoreLane *lane = &warp->lanes[thread.lane];
  const SectionNumber numbers[BANK_COUNT] = {lane->registers, lane->predicates, warp->uniform_registers,
                                             warp->uniform_predicates};
  const size_t limits[BANK_COUNT] = {MAX_REGISTERS, PREDICATE_COUNT, 63, PREDICATE_COUNT};
  const Bytes bytes = core_section(index_of(target), numbers[bank]).bytes;
  const bool is_borrowed = bank == BANK_GENERAL && has_lane(thread.warp->borrowing, thread.lane);
  if (bytes.size < sizeof *values->values || is_borrowed) return UNKNOWN_NOT_IN_DUMP;
  // Newer GPUs have more than 63 uniform registers; in older ones the 64th is the zero register.
  const size_t stored = bytes.size / sizeof *values->values;
  values->count = (uint32_t)MIN(stored, bank == BANK_UNIFORM && stored > 64 ? MAX_REGISTERS : limits[bank]);
  memcpy(values->values, bytes.data, values->count * sizeof *values->values);
  return KNOWN;
}

static Availability copy_from(Bytes source, uint64_t base, uint64_t address, uint8_t *bytes, size_t size) {
  if (!source.data) return UNKNOWN_NOT_IN_DUMP;
  const Bytes part = address < base ? (Bytes){0} : bytes_slice(source, address - base, size);
  if (!part.data) return UNKNOWN_OUT_OF_BOUNDS;
  memcpy(bytes, part.data, size);
  return KNOWN;
}

static Availability memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  const CoreIndex *index = index_of(target);
  const CoreWarp *warp = warp_of(target, thread);
  const CoreGrid *grid = grid_of(target, thread);
  const CoreSection local =
      core_section(index, address.space == SPACE_LOCAL ? warp->lanes[thread.lane].local : 0);
  switch (address.space) {
    case SPACE_SHARED:
      return copy_from(core_section(index, warp->shared).bytes, 0, address.offset, bytes, size);
    case SPACE_LOCAL: return copy_from(local.bytes, local.address, address.offset, bytes, size);
    case SPACE_PARAMETER:
      return copy_from(core_section(index, grid->parameters).bytes, grid->parameter_base, address.offset,
                       bytes, size);
    default: return core_read_global(index, address.offset, bytes, size);
  }
}

static Address resolve(Target *target, Thread thread, Address address) {
  const CoreGrid *grid = grid_of(target, thread);
  uint8_t byte;
  if (grid->shared_window && address.offset - grid->shared_window < WINDOW_SIZE)
    return (Address){SPACE_SHARED, address.offset - grid->shared_window};
  if (grid->local_window && address.offset - grid->local_window < WINDOW_SIZE)
    return (Address){SPACE_LOCAL, address.offset - grid->local_window};
  return core_read_global(index_of(target), address.offset, &byte, 1) == KNOWN
             ? (Address){SPACE_GLOBAL, address.offset}
             : address;
}

static Availability shared_size(Target *target, Thread thread, uint32_t *size) {
  const CoreWarp *warp = warp_of(target, thread);
  *size = warp->shared_size ? warp->shared_size
                            : (uint32_t)core_section(index_of(target), warp->shared).bytes.size;
  return *size || warp->shared ? KNOWN : UNKNOWN_NOT_IN_DUMP;
}

static Availability constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                  uint32_t *size) {
  const CoreBankRow row = core_find_bank(index_of(target), grid_of(target, thread), bank);
  *address = row.address;
  *size = row.size;
  return row.size ? KNOWN : UNKNOWN_NOT_IN_DUMP;
}

static Availability return_addresses(Target *target, Thread thread, Addresses *addresses) {
  const CoreSection table =
      core_section(index_of(target), warp_of(target, thread)->lanes[thread.lane].returns);
  if (!table.kind) return UNKNOWN_NOT_IN_DUMP;
  const size_t count = core_row_count(&table), depth = MIN(count, MAX_CALL_DEPTH);
  addresses->count = 0;
  while (addresses->count < depth) VEC_PUSH(*addresses, 0);
  for (size_t at = 0; at < MIN(count, MOST_RETURN_ROWS); at++) {
    CoreReturnRow row;
    core_read_row(&table, at, &row, sizeof row);
    if (row.level < depth) addresses->items[row.level] = row.address;
  }
  // A level that no row gives is not a call from address 0: the stack ends before it.
  addresses->count = 0;
  while (addresses->count < depth && addresses->items[addresses->count]) addresses->count++;
  return addresses->count == count ? KNOWN : UNKNOWN_NOT_IN_DUMP;
}

Target *core_open(const char *path, Progress *progress, Error *error) {
  static const TargetReads reads = {.destroy = destroy,
                                    .state = state,
                                    .registers = registers,
                                    .memory = memory,
                                    .resolve = resolve,
                                    .shared_size = shared_size,
                                    .constant_bank = constant_bank,
                                    .return_addresses = return_addresses};
  Core *core = xcalloc(1, sizeof *core);
  core->target.reads = &reads;
  if (!core_file_open(&core->file, path, progress, error) ||
      !core_table_init(&core->table, &core->file, progress, error) ||
      !core_index_init(&core->index, &core->file, &core->table, error)) {
    target_destroy(&core->target);
    return NULL;
  }
  VEC_EACH (bytes, core->index.images)
    target_add_image(&core->target, core->target.images.count, 0)->bytes = *bytes;
  core->target.file = core->file.bytes;
  core->target.loss =
      (TargetLoss){.remark = core->table.loss.data, .lacks_threads = core->table.lacks_threads};
  return &core->target;
}
