// Warps that are in a check's new code: how they are shown, let go and stepped. See target/detours.h.
#include "backend/target/live/live_internal.h"

static bool read_predicates(const Live *live, const HeldWarp *held, uint32_t values[PREDICATE_COUNT]) {
  return DRIVER_CALL(&live->driver, read_predicates, held->device, held->sm, held->slot, held->lane,
                     PREDICATE_COUNT, values) == DRIVER_OK;
}

// One that has been let go sleeps on for a moment, and must not be taken for a second arrival.
void live_hide_detours(Live *live, uint32_t device, Warp *warp) {
  const Hold hold = detours_hide(&live->target.detours, warp);
  if (!hold.lanes) return;
  const HeldWarp held = {.device = device,
                         .sm = warp->sm,
                         .slot = warp->slot,
                         .lane = next_lane(hold.lanes, 0),
                         .predicate = hold.predicate};
  uint32_t values[PREDICATE_COUNT];
  const bool is_let_go = read_predicates(live, &held, values) && !values[held.predicate];
  if (!is_let_go && warp_show_hold(warp, hold)) VEC_PUSH(live->checks.held, held);
}

// As the driver does with the warps that have trapped, all that have been shown go on.
void live_let_held_warps_go(Live *live) {
  VEC_EACH (held, live->checks.held) {
    uint32_t values[PREDICATE_COUNT];
    if (!read_predicates(live, held, values)) continue;
    values[held->predicate] = false;
    DRIVER_CALL(&live->driver, write_predicates, held->device, held->sm, held->slot, held->lane,
                PREDICATE_COUNT, values);
  }
  live->checks.held.count = 0;
}

// When the driver lifts a trap it writes the instruction of its own image there, and so may erase a branch.
void live_note_trap(Live *live, uint64_t pc) {
  if (detours_spoilt(&live->target.detours, pc)) VEC_PUSH(live->checks.disturbed, pc);
}

// A move that met a hold would never return. Other blocks can start meanwhile, and must still be held.
void live_begin_move(Live *live, Dim3 block) {
  live_name_moving_block(live, block.x + block.y * KEY_OF_ROW + block.z * KEY_OF_LAYER);
}

void live_end_move(Live *live) {
  live_name_moving_block(live, (uint32_t)NO_BLOCK);
  live->checks.held.count = 0;
}

bool live_is_in_detour(Live *live, Thread thread) {
  uint64_t pc;
  return live->target.detours.list.count && live_read_pc(live, thread, &pc) &&
         detours_find(&live->target.detours, pc);
}
