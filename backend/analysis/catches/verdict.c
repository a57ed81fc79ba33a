#include "backend/analysis/catches/verdict.h"

#include "backend/analysis/records/owners.h"
#include "backend/values/shared_extent.h"

Access access_ahead(CodeAnalysis *analysis, Thread any, LaneMask lanes) {
  const Code code = program_locate(analysis->inspector.program, any.warp->pc[any.lane]);
  const Instruction *instruction = instruction_at(analysis, code);
  const Operand *operand = instruction_access(instruction, 0);
  if (!operand) return (Access){.code = code};
  Access access = access_of(instruction, code, operand);
  WarpView view = warp_view(analysis, any, code);
  EACH_LANE (lane, lanes) access.lanes[lane] = access_lane(&view, lane, operand);
  return access;
}

// A generic store to the stack or to shared memory keeps nothing.
static bool stays_in_window(const Site *site, const LaneAccess *lane) {
  return site->address.space == SPACE_GENERIC && space_is_window(lane->place.space);
}

static Judgement judge_floats(const Trial *trial, Thread thread, StoredFloat *nan) {
  const StoredFloats *stored = &trial->site->floats;
  for (const StoredFloat *one = stored->floats; one < stored->floats + stored->count; one++) {
    uint32_t word;
    if (target_read_register(trial->analysis->inspector.target, thread, (Register){BANK_GENERAL, one->number},
                             &word) != KNOWN)
      return JUDGED_UNREADABLE;
    if (!stored_float_is_nan(one, word)) continue;
    *nan = *one;
    return JUDGED_GUILTY;
  }
  return JUDGED_INNOCENT;
}

// Bounds

typedef struct {
  uint64_t values[MOST_POINTER_SOURCES];
  size_t count;
} Pointers;

static bool read_pointers(const Trial *trial, Thread thread, Function *kernel, Pointers *pointers) {
  AUTO_FREE KernelParameters parameters = kernel_parameters(kernel);
  pointers->count = trial->site->sources.count;
  for (size_t at = 0; at < pointers->count && parameters.count; at++) {
    const Address place = {SPACE_PARAMETER, parameters.items->offset + trial->site->sources.offsets[at]};
    if (target_read(trial->analysis->inspector.target, thread, place, &pointers->values[at],
                    sizeof *pointers->values) != KNOWN)
      return false;
  }
  return parameters.count;
}

// The host runs ahead of the GPU, and may have made the same launch again with other buffers at the same
// addresses. Only the table has the bounds of the launch that is running.
static bool bounds_from_table(const Trial *trial, Thread thread, const Pointers *pointers, Bounds *bounds) {
  BoundsRow row;
  if (!trial->row || target_read(trial->analysis->inspector.target, thread,
                                 (Address){SPACE_GLOBAL, trial->row}, &row, sizeof row) != KNOWN)
    return false;
  *bounds = (Bounds){.start = -row.minus_start, .size = row.size, .is_freed = !row.size};
  uint32_t key = (uint32_t)row.minus_key;
  for (const uint64_t *value = pointers->values; value < pointers->values + pointers->count; value++) {
    key += (uint32_t)*value;
    if (!bounds->pointer || *value - bounds->start < bounds->pointer - bounds->start)
      bounds->pointer = *value;
  }
  return !key && row.size != UNBOUNDED;
}

// The size is UNBOUNDED if no buffer had the address, or if nothing says where that was meant to end.
static Bounds bounds_at(const Records *records, uint64_t address, uint64_t serial) {
  const RecordedBuffer *buffer = holder_at(records, address, serial).buffer;
  const bool is_freed = buffer && buffer->freed.serial && buffer->freed.serial < serial;
  if (!buffer || (buffer->kind == BUFFER_MAPPED && !is_freed)) return (Bounds){.size = UNBOUNDED};
  return (Bounds){.start = buffer->address,
                  .size = buffer->tensor ? buffer->tensor->storage_size : buffer->size,
                  .is_freed = is_freed};
}

static bool is_live(Bounds bounds) { return bounds.size != UNBOUNDED && !bounds.is_freed; }

// A margin may once have been part of a larger buffer, so the live one that ends in its grain comes first.
Bounds bounds_around(const LaunchMatch *match, uint64_t address) {
  if (!match->count) return (Bounds){.size = UNBOUNDED};
  const uint64_t serial = match->launches[0]->event.serial;
  const Bounds own = bounds_at(match->records, address, serial);
  if (is_live(own)) return own;
  const Bounds below = bounds_at(match->records, address - address % GRAIN_SIZE, serial);
  return is_live(below) ? below : own;
}

// As in the recorder, exactly one of the pointers must lead into a buffer.
static Bounds bounds_from_records(const LaunchMatch *match, const Pointers *pointers) {
  Bounds bounds = {.size = UNBOUNDED};
  if (!match->count) return bounds;
  for (const uint64_t *value = pointers->values; value < pointers->values + pointers->count; value++) {
    const Bounds found = bounds_at(match->records, *value, match->launches[0]->event.serial);
    if (found.size == UNBOUNDED) continue;
    if (bounds.pointer) return (Bounds){.size = UNBOUNDED};
    bounds = found;
    bounds.pointer = *value;
  }
  return bounds;
}

static Function *kernel_of(const Trial *trial, Thread thread) {
  return program_locate(trial->analysis->inspector.program, thread.grid->entry).function;
}

static LaunchMatch match_launch(const Trial *trial, Thread thread) {
  return launch_match(trial->analysis->records, trial->analysis->inspector, kernel_of(trial, thread), thread);
}

static bool find_shared_bounds(const Trial *trial, Thread thread, Bounds *bounds) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, trial->analysis->inspector, thread);
  uint32_t start = 0, size = 0;
  const Availability known =
      dynamic_shared_extent(&(EvalContext){.arena = arena, .stack = &stack}, &start, &size);
  *bounds = (Bounds){.size = (uint64_t)start + size};
  return known == KNOWN;
}

static bool find_bounds(const Trial *trial, Thread thread, Bounds *bounds) {
  if (trial->site->address.space == SPACE_SHARED) return find_shared_bounds(trial, thread, bounds);
  Function *kernel = kernel_of(trial, thread);
  Pointers pointers;
  if (!kernel || !read_pointers(trial, thread, kernel, &pointers)) return false;
  if (bounds_from_table(trial, thread, &pointers, bounds)) return true;
  AUTO_LAUNCH_MATCH LaunchMatch match = match_launch(trial, thread);
  *bounds = bounds_from_records(&match, &pointers);
  return true;
}

// Of a copy that fills with zeros, only the first byte is sure to be read.
static bool leaves(const Site *site, const Bounds *bounds, const LaneAccess *lane) {
  const uint64_t size = site->may_fall_short ? 1 : site->size;
  const uint64_t offset =
      (site->address.space == SPACE_SHARED ? lane->place.offset : lane->raw) - bounds->start;
  return bounds->size != UNBOUNDED &&
         (bounds->is_freed || bounds->size < size || offset > bounds->size - size);
}

static bool touches(const Site *site, const Watched *watched, const LaneAccess *lane) {
  return lane->raw - watched->start < watched->size || watched->start - lane->raw < site->size;
}

static Judgement judge_lane(const Trial *trial, Thread thread, const LaneAccess *lane, Catch *found) {
  const Site *site = trial->site;
  if (lane->verdict == LANE_UNKNOWN) return JUDGED_UNREADABLE;
  if (lane->verdict == LANE_IDLE || stays_in_window(site, lane)) return JUDGED_INNOCENT;
  if (trial->kind == CHECK_NAN) return judge_floats(trial, thread, &found->nan);
  const bool is_guilty =
      trial->kind == CHECK_WATCH ? touches(site, trial->watched, lane) : leaves(site, &found->bounds, lane);
  return is_guilty ? JUDGED_GUILTY : JUDGED_INNOCENT;
}

Judgement judge_lanes(const Trial *trial, Thread any, LaneMask lanes, Catch *found) {
  const Access access = access_ahead(trial->analysis, any, lanes);
  Catch each = {.kind = trial->kind};
  *found = (Catch){.kind = CHECK_NONE};
  const bool is_at_margin = trial->kind == CHECK_OVERRUN && trial->site->has_margin_test;
  if (!access.operand ||
      (trial->kind == CHECK_OVERRUN && !is_at_margin && !find_bounds(trial, any, &each.bounds)))
    return JUDGED_UNREADABLE;
  AUTO_LAUNCH_MATCH LaunchMatch match = is_at_margin ? match_launch(trial, any) : (LaunchMatch){0};
  bool is_unreadable = false;
  EACH_LANE (lane, lanes) {
    const Thread thread = {any.grid, any.warp, lane};
    if (is_at_margin) each.bounds = bounds_around(&match, access.lanes[lane].raw + trial->site->size - 1);
    const Judgement judgement = judge_lane(trial, thread, &access.lanes[lane], &each);
    is_unreadable |= judgement == JUDGED_UNREADABLE;
    if (judgement != JUDGED_GUILTY) continue;
    each.thread = thread_id(thread);
    if (!found->kind) *found = each;
    found->lanes |= lane_bit(lane);
  }
  if (found->kind) return JUDGED_GUILTY;
  return is_unreadable ? JUDGED_UNREADABLE : JUDGED_INNOCENT;
}
