#include "backend/target/detours.h"

void detours_deinit(Detours *detours) {
  VEC_FREE(detours->list);
  VEC_FREE(detours->spoilage);
  index_free(&detours->by_site);
}

static int compare_starts(const void *a, const void *b) {
  return COMPARE(((const Detour *)a)->start, ((const Detour *)b)->start);
}

void detours_add(Detours *detours, const DetourList *added) {
  VEC_EACH (detour, *added) VEC_PUSH(detours->list, *detour);
  VEC_SORT(detours->list, compare_starts);
}

void detours_add_spoilage(Detours *detours, const Spoilage *spoilage) {
  size_t at = detours->spoilage.count;
  if (!index_find(&detours->by_site, spoilage->site, &at)) {
    index_put(&detours->by_site, spoilage->site, at);
    VEC_PUSH(detours->spoilage, (Spoilage){.site = spoilage->site});
  }
  registers_add_all(&detours->spoilage.items[at].registers, &spoilage->registers);
}

const Detour *detours_find(const Detours *detours, uint64_t pc) {
  const size_t count = COUNT_UP_TO(detours->list.items, detours->list.count, start, pc);
  return count && pc < detours->list.items[count - 1].end ? &detours->list.items[count - 1] : NULL;
}

const RegisterSet *detours_spoilt(const Detours *detours, uint64_t site) {
  size_t at;
  return index_find(&detours->by_site, site, &at) ? &detours->spoilage.items[at].registers : NULL;
}

void detours_add_spoilt(const Detours *detours, uint64_t site, RegisterSet *registers) {
  const RegisterSet *spoilt = detours_spoilt(detours, site);
  if (spoilt) registers_add_all(registers, spoilt);
}

bool detours_spoil_between(const Detours *detours, uint64_t start, uint64_t end, Register where) {
  VEC_EACH (each, detours->spoilage)
    if (each->site >= start && each->site < end && registers_have(&each->registers, where)) return true;
  return false;
}

static uint64_t shown_pc(const Detour *detour) {
  return detour->site + (detour->phase == DETOUR_RETURNING ? INSTRUCTION_SIZE : 0);
}

void detours_hide_fault(const Detours *detours, Fault *fault) {
  const Detour *detour = fault->has_pc ? detours_find(detours, fault->pc) : NULL;
  if (detour) fault->pc = detour->site;
}

static void note_loans(Warp *warp, uint32_t lane, Loans loans) {
  const bool agree = !warp->borrowing || !memcmp(&warp->loans, &loans, sizeof loans);
  warp->loans = agree ? loans : (Loans){{0}};
  warp->borrowing |= lane_bit(lane);
}

Hold detours_hide(const Detours *detours, Warp *warp) {
  Hold hold = {0};
  const Detour *holder = NULL;
  detours_hide_fault(detours, &warp->fault);
  EACH_LANE (lane, detours->list.count ? warp->valid : 0) {
    const Detour *detour = detours_find(detours, warp->pc[lane]);
    if (!detour) continue;
    warp->pc[lane] = shown_pc(detour);
    warp->detoured |= lane_bit(lane);
    if (detour->phase == DETOUR_BORROWING) note_loans(warp, lane, detour->loans);
    if (detour->phase != DETOUR_HOLDING || (holder && detour != holder)) continue;
    holder = detour;
    hold = (Hold){.lanes = hold.lanes | lane_bit(lane), .predicate = detour->predicate};
  }
  return hold;
}

bool warp_show_hold(Warp *warp, Hold hold) {
  if (!hold.lanes || warp->trapped || warp->fault.code) return false;
  warp->trapped = warp->is_held = true;
  warp->active = hold.lanes;
  return true;
}

const GpuState *detours_hide_all(const Detours *detours, const GpuState *gpu) {
  Arena *arena = arena_create();
  Warp *warps = arena_copy(arena, gpu->warps, gpu->warp_count, sizeof *warps);
  OrphanFault *orphans = arena_copy(arena, gpu->orphans, gpu->orphan_count, sizeof *orphans);
  for (Warp *warp = warps; warp < warps + gpu->warp_count; warp++)
    warp_show_hold(warp, detours_hide(detours, warp));
  for (size_t at = 0; at < gpu->orphan_count; at++) detours_hide_fault(detours, &orphans[at].fault);

  GpuState *copy = arena_copy(arena, gpu, 1, sizeof *gpu);
  copy->arena = arena;
  copy->warps = warps;
  copy->orphans = orphans;
  arena_hold(arena, gpu->arena);
  arena_release(gpu->arena);
  return copy;
}
