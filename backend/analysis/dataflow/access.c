#include "backend/analysis/dataflow/access.h"

enum { LOWEST_MAPPING = 1 << 16, ADDRESS_BITS = 57 };

Access access_of(const Instruction *instruction, Code code, const Operand *operand) {
  return (Access){.code = code,
                  .operand = operand,
                  .kind = operand->access,
                  .space = operand->space,
                  .size = data_size(instruction->type)};
}

// `size` is what the lane touches, which a copy can make less than `alignment`.
static Verdict judge(Target *target, Thread thread, Space named, const LaneAccess *lane, uint32_t size,
                     uint32_t alignment) {
  const Address place = lane->place;
  const bool is_in_window = space_is_window(place.space);
  if (lane->raw % alignment) return LANE_MISALIGNED;
  if (named == SPACE_GLOBAL && is_in_window) return LANE_OUT_OF_RANGE;

  uint32_t limit;
  if (place.space == SPACE_SHARED && target->reads->shared_size(target, thread, &limit) == KNOWN)
    return place.offset + size > limit ? LANE_OUT_OF_RANGE : LANE_VALID;
  if (is_in_window && place.offset >= WINDOW_SIZE) return LANE_OUT_OF_RANGE;
  if (!is_in_window && (lane->raw < LOWEST_MAPPING || lane->raw >> ADDRESS_BITS)) return LANE_OUT_OF_RANGE;

  uint8_t byte;
  return target_read(target, thread, place, &byte, 1) == KNOWN ? LANE_VALID : LANE_ABSENT;
}

// Finding that nothing is mapped at an address takes ten calls of the driver, most of them to rule out the
// windows of shared and local memory. So the answer is kept for its page, and for the stretch that a window
// would fill: another page there takes one call.
typedef enum { EXTENT_PAGE, EXTENT_WINDOW } Extent;

static uint64_t memory_key(const WarpView *view, Extent extent, uint64_t address) {
  enum { SMALLEST_PAGE = 4096, DEVICE_BITS = 8 };
  const uint64_t number = address / (extent == EXTENT_PAGE ? SMALLEST_PAGE : WINDOW_SIZE);
  return (number * 2 + extent) << DEVICE_BITS | view->any.grid->device;
}

// A dump's memory can end in the middle of a page, and is quick to ask.
static void remember_page(const WarpView *view, const LaneAccess *lane) {
  const bool is_mapped = lane->verdict == LANE_VALID && lane->place.space == SPACE_GLOBAL;
  const bool is_absent = lane->verdict == LANE_ABSENT && lane->place.space == SPACE_GENERIC;
  if (!view->analysis->is_live || !(is_mapped || is_absent)) return;
  index_put(&view->analysis->pages, memory_key(view, EXTENT_PAGE, lane->raw), is_mapped);
  index_put(&view->analysis->pages, memory_key(view, EXTENT_WINDOW, lane->raw), 0);
}

static bool recall_page(const WarpView *view, Space named, uint32_t alignment, LaneAccess *lane) {
  Index *pages = &view->analysis->pages;
  if ((named != SPACE_GLOBAL && named != SPACE_GENERIC) || lane->raw % alignment ||
      lane->raw < LOWEST_MAPPING)
    return false;
  size_t is_mapped;
  if (!index_find(pages, memory_key(view, EXTENT_PAGE, lane->raw), &is_mapped)) {
    if (!index_find(pages, memory_key(view, EXTENT_WINDOW, lane->raw), &is_mapped)) return false;
    uint8_t byte;
    const Address place = {SPACE_GLOBAL, lane->raw};
    is_mapped = target_read(view->analysis->inspector.target, view->any, place, &byte, 1) == KNOWN;
    index_put(pages, memory_key(view, EXTENT_PAGE, lane->raw), is_mapped);
  }
  lane->place = (Address){is_mapped ? SPACE_GLOBAL : SPACE_GENERIC, lane->raw};
  lane->verdict = is_mapped ? LANE_VALID : LANE_ABSENT;
  return true;
}

LaneAccess access_lane(WarpView *view, uint32_t lane, const Operand *operand) {
  const Instruction *instruction = instruction_at(view->analysis, view->code);
  bool runs;
  MemoryAccess made = {.is_made = false};
  if (!interpret_guard(instruction, &view->state, lane, &runs) ||
      (runs && !interpret_access(instruction, operand, &view->state, lane, &made)))
    return (LaneAccess){.verdict = LANE_UNKNOWN};
  if (!made.is_made) return (LaneAccess){.verdict = LANE_IDLE};

  LaneAccess result = {.raw = made.address, .rests_on_memory = view->has_read_memory};
  const uint32_t alignment = data_size(instruction->type);
  if (recall_page(view, operand->space, alignment, &result)) return result;
  const Thread thread = warp_view_thread(view, lane);
  result.place = access_place(view->analysis, thread, (Address){operand->space, made.address});
  result.verdict =
      judge(view->analysis->inspector.target, thread, operand->space, &result, made.size, alignment);
  remember_page(view, &result);
  return result;
}

void access_keep_agreed(Access *access, const Access *other) {
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneAccess *own = &access->lanes[lane], *others = &other->lanes[lane];
    if (own->verdict != others->verdict || own->raw != others->raw)
      access->lanes[lane] = (LaneAccess){.verdict = LANE_UNKNOWN};
  }
}
