#include "backend/analysis/dataflow/warp_view.h"

static Address resolve(const CodeAnalysis *analysis, Thread thread, uint64_t raw) {
  Target *target = analysis->inspector.target;
  return target->reads->resolve(target, thread, (Address){SPACE_GENERIC, raw});
}

// Constant bank 0 has the upper half of the shared window's address here.
enum { WINDOW_COPY = 0x1c };

// The driver reads nothing through the generic windows of a cluster, so a live target cannot tell them.
static bool is_first_window_of_cluster(const CodeAnalysis *analysis, Thread thread, uint64_t window) {
  enum { WITH_THAT_COPY = 90 };
  if (!analysis->is_live || !grid_has_clusters(thread.grid) || (uint32_t)window) return false;
  Target *target = analysis->inspector.target;
  const Code kernel = program_locate(analysis->inspector.program, thread.grid->entry);
  uint64_t bank;
  uint32_t size, upper_half;
  return kernel.function && code_module(kernel)->sm_version == WITH_THAT_COPY &&
         target->reads->constant_bank(target, thread, 0, &bank, &size) == KNOWN &&
         target_read(target, thread, (Address){SPACE_GLOBAL, bank + WINDOW_COPY}, &upper_half,
                     sizeof upper_half) == KNOWN &&
         upper_half == window >> 32;
}

static bool is_shared_window(const CodeAnalysis *analysis, Thread thread, uint64_t window) {
  return resolve(analysis, thread, window).space == SPACE_SHARED ||
         is_first_window_of_cluster(analysis, thread, window);
}

Address access_place(const CodeAnalysis *analysis, Thread thread, Address raw) {
  const uint64_t offset = raw.offset % WINDOW_SIZE, window = raw.offset - offset;
  if (raw.space == SPACE_SHARED && window / WINDOW_SIZE < CLUSTER_WINDOWS)
    return (Address){SPACE_SHARED, offset};
  if (raw.space == SPACE_SHARED || raw.space == SPACE_LOCAL) return raw;
  const Address place = resolve(analysis, thread, raw.offset);
  if (place.space != SPACE_GENERIC) return place;

  // The windows of a cluster's blocks follow one another.
  const uint64_t rank = (uint32_t)window / WINDOW_SIZE;
  if (rank && rank < dim3_volume(thread.grid->cluster_dim) &&
      is_shared_window(analysis, thread, window - rank * WINDOW_SIZE))
    return (Address){SPACE_SHARED, offset};

  // A live target knows a window only by the part of it that can be read: its start, or the stack.
  if (is_shared_window(analysis, thread, window)) return (Address){SPACE_SHARED, offset};
  const Register pointer = {BANK_GENERAL, STACK_POINTER};
  uint32_t stack;
  if (target_read_register(analysis->inspector.target, thread, pointer, &stack) == KNOWN &&
      resolve(analysis, thread, window + MIN(stack, WINDOW_SIZE - 1)).space == SPACE_LOCAL)
    return (Address){SPACE_LOCAL, offset};
  return place;
}

LaneMask launched_lanes(Thread any) {
  const uint64_t left = dim3_volume(any.grid->block_dim) - any.warp->first_thread;
  return (LaneMask)low_bits((uint32_t)MIN(left, WARP_SIZE));
}

bool warp_view_read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  const WarpView *view = (const WarpView *)state;
  return has_lane(view->any.warp->valid, lane) &&
         target_read_register(view->analysis->inspector.target, warp_view_thread(view, lane), where, value) ==
             KNOWN;
}

static bool fetch_constant(const WarpView *view, uint32_t bank, uint64_t offset, uint32_t size,
                           uint32_t *word) {
  Target *target = view->analysis->inspector.target;
  uint64_t start;
  uint32_t bank_size;
  if (target->reads->constant_bank(target, view->any, bank, &start, &bank_size) == KNOWN &&
      offset + size <= bank_size &&
      target_read(target, view->any, (Address){SPACE_GLOBAL, start + offset}, word, size) == KNOWN)
    return true;
  uint64_t address;
  if (bank == ADDRESS_BANK && size == sizeof *word && view->code.function &&
      module_banked_address(code_module(view->code), offset - offset % sizeof address, &address)) {
    *word = (uint32_t)(offset % sizeof address ? address >> 32 : address);
    return true;
  }
  // A dump with no memory may still have the parameters, which lie in bank 0.
  return bank == 0 && target_read(target, view->any, (Address){SPACE_PARAMETER, offset}, word, size) == KNOWN;
}

// Every lane of a launch reads the same few words, and each read of a live GPU is a call to the driver.
static bool read_constant(WarpState *state, uint32_t bank, uint32_t offset, uint32_t size, uint8_t *bytes) {
  const WarpView *view = (const WarpView *)state;
  Index *constants = &view->analysis->constants;
  const uint32_t piece = MIN(size, (uint32_t)sizeof(uint32_t));
  const uint64_t launch = hash_with(hash_with(0, view->any.grid->device), view->any.grid->id);
  for (uint32_t done = 0; done < size; done += piece) {
    const uint64_t at = (uint64_t)offset + done, key = hash_with(launch, (at << 8 | bank) << 8 | piece);
    size_t known;
    uint32_t word = 0;
    if (index_find(constants, key, &known))
      word = (uint32_t)known;
    else if (fetch_constant(view, bank, at, piece, &word))
      index_put(constants, key, word);
    else
      return false;
    memcpy(bytes + done, &word, piece);
  }
  return true;
}

// Constant bank 0 has a copy, which the target confirms.
static bool read_shared_window(WarpView *view, uint32_t *value) {
  if (!read_constant(&view->state, 0, WINDOW_COPY, sizeof *value, (uint8_t *)value)) return false;
  const Address start = {SPACE_GENERIC, (uint64_t)*value << 32};
  return access_place(view->analysis, view->any, start).space == SPACE_SHARED;
}

uint32_t rank_in_cluster(const Grid *grid, Dim3 block) {
  if (!grid_has_clusters(grid)) return 0;
  const Dim3 size = grid->cluster_dim;
  return (uint32_t)dim3_flatten((Dim3){block.x % size.x, block.y % size.y, block.z % size.z}, size);
}

bool warp_view_read_special(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  WarpView *view = (WarpView *)state;
  const ThreadId id = thread_id(warp_view_thread(view, lane));
  switch (special) {
    case SPECIAL_THREAD_X: *value = id.thread.x; return true;
    case SPECIAL_THREAD_Y: *value = id.thread.y; return true;
    case SPECIAL_THREAD_Z: *value = id.thread.z; return true;
    case SPECIAL_BLOCK_X: *value = id.block.x; return true;
    case SPECIAL_BLOCK_Y: *value = id.block.y; return true;
    case SPECIAL_BLOCK_Z: *value = id.block.z; return true;
    case SPECIAL_RANK_IN_CLUSTER: *value = rank_in_cluster(view->any.grid, id.block); return true;
    case SPECIAL_SHARED_WINDOW: return read_shared_window(view, value);
    default: return false;
  }
}

static bool read_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  WarpView *view = (WarpView *)state;
  const Thread thread = warp_view_thread(view, lane);
  view->has_read_memory = true;
  if (!has_lane(thread.warp->valid, lane)) return false;
  const Address place = access_place(view->analysis, thread, address);
  return target_read(view->analysis->inspector.target, thread, place, bytes, size) == KNOWN;
}

static bool read_symbol(WarpState *state, uint32_t *value) {
  const WarpView *view = (const WarpView *)state;
  const Fixup *fixup = fixup_at(view->analysis, view->code);
  if (!fixup || fixup->kind == FIXUP_OTHER) return false;
  VEC_EACH (symbol, code_module(view->code)->data) {
    if (strcmp(symbol->symbol, fixup->symbol) != 0) continue;
    const uint64_t address = symbol->address.offset + (uint64_t)fixup->addend;
    *value = (uint32_t)(fixup->kind == FIXUP_HIGH_HALF ? address >> 32 : address);
    return true;
  }
  return false;
}

WarpView warp_view(CodeAnalysis *analysis, Thread any, Code code) {
  return (WarpView){.state = {.read_register = warp_view_read_register,
                              .read_special = warp_view_read_special,
                              .read_constant = read_constant,
                              .read_memory = read_memory,
                              .read_symbol = read_symbol},
                    .analysis = analysis,
                    .any = any,
                    .code = code};
}
