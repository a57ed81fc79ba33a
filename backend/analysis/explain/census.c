#include "backend/analysis/explain/census.h"

#include "backend/analysis/dataflow/rematerialise.h"

// In warps. The first few are always read, and after them one in CHECK_EVERY.
enum { ALWAYS_READ = 16, CHECK_EVERY = 251, GLANCE_WARPS = 256, USUAL_READ_WARPS = 768 };

typedef struct {
  CodeAnalysis *analysis;
  const GpuState *gpu;
  Draft *draft;
  Census result;
  size_t looks_left, reads_left;
  Rematerialiser rematerialiser;
  bool can_derive;
  size_t examined;
  Index bad_pages, bad_neighbourhoods;  // where faulted warps have found nothing mapped
} Taker;

static uint64_t fault_pc(const Warp *warp) {
  return warp->fault.has_pc ? warp->fault.pc : warp->pc[warp_leader(warp)];
}

bool faults_are_alike(const Warp *a, const Warp *b) {
  return a->fault.code == b->fault.code && fault_pc(a) == fault_pc(b);
}

static void add_culprits(Taker *taker, const Blame *blame) {
  taker->result.warps_blamed += blame->guilty != 0;
  EACH_LANE (lane, blame->guilty) {
    const LaneAccess *access = &blame->access.lanes[lane];
    VEC_PUSH(taker->draft->culprits,
             (Culprit){.thread = thread_id((Thread){blame->any.grid, blame->any.warp, lane}),
                       .has_address = blame_has_access(blame) && lane_has_address(access),
                       .address = access->raw});
  }
}

static bool take_one(size_t *budget) {
  if (!*budget) return false;
  --*budget;
  return true;
}

static bool may_look(Taker *taker) {
  return !progress_cancelled(taker->analysis->progress) && take_one(&taker->looks_left);
}

static void note_bad_memory(Taker *taker, const Blame *blame) {
  EACH_LANE (lane, blame_has_access(blame) ? blame->guilty : 0) {
    const LaneAccess *access = &blame->access.lanes[lane];
    if (access->verdict != LANE_ABSENT) continue;
    index_put(&taker->bad_pages, access->raw >> LARGE_PAGE_BITS, 0);
    for (int side = -1; side <= 1; side++)
      index_put(&taker->bad_neighbourhoods, (access->raw >> NEIGHBOURHOOD_BITS) + (uint64_t)side, 0);
  }
}

// The lanes that must have made the access. One that stands at it has yet to.
static LaneMask lanes_past(const Taker *taker, Thread any) {
  const Code code = taker->result.lead.code;
  LaneMask past = 0;
  uint64_t last_pc = 0;
  bool is_past = false;
  EACH_LANE (lane, any.warp->valid) {
    const uint64_t pc = any.warp->pc[lane];
    if (pc != last_pc) {
      const Trail trail = trail_from(taker->analysis, code, (Thread){any.grid, any.warp, lane});
      is_past = pc != code_pc(code) && trail.exists && !trail.can_be_avoided;
    }
    last_pc = pc;
    if (is_past) past |= lane_bit(lane);
  }
  return past;
}

static bool derive_access(Taker *taker, Thread any, LaneMask lanes, Access *access) {
  const Blame *lead = &taker->result.lead;
  *access = access_of(instruction_at(taker->analysis, lead->code), lead->code, lead->operand);
  EACH_LANE (lane, lanes) {
    const Thread thread = {any.grid, any.warp, lane};
    access->lanes[lane] = rematerialise_access(&taker->rematerialiser, thread, lead->code, lead->operand);
    if (access->lanes[lane].verdict == LANE_UNKNOWN) return false;
  }
  return true;
}

static bool accesses_agree(const Access *a, const Access *b, LaneMask lanes) {
  EACH_LANE (lane, lanes)
    if (a->lanes[lane].verdict != b->lanes[lane].verdict || a->lanes[lane].raw != b->lanes[lane].raw)
      return false;
  return true;
}

// Returns false if it would have to be read, and no reads are left.
static bool find_access(Taker *taker, Thread any, LaneMask lanes, Access *access) {
  const Blame *lead = &taker->result.lead;
  Access derived;
  taker->can_derive = taker->can_derive && derive_access(taker, any, lanes, &derived);
  const bool is_checked = taker->examined < ALWAYS_READ || taker->examined % CHECK_EVERY == 0;
  taker->examined++;
  if (taker->can_derive && !is_checked) {
    *access = derived;
    return true;
  }
  if (!taker->can_derive && !take_one(&taker->reads_left)) return false;
  LaneMask sure;
  *access = backtrack_access(taker->analysis, lead->code, lead->operand, any, lanes, &sure);
  taker->can_derive = taker->can_derive && accesses_agree(access, &derived, lanes);
  return true;
}

// Whether it stands as the lead does, so that its addresses are all that can set the two apart.
static bool is_leads_twin(const Taker *taker, Thread any) {
  const Blame *lead = &taker->result.lead;
  const Warp *warp = any.warp, *model = lead->any.warp;
  return lead->kind == BLAME_ADDRESS && lead->is_certain && warp->grid == model->grid &&
         warp->valid == model->valid && warp->active == warp->valid && model->active == model->valid &&
         warp->pc[any.lane] == model->pc[any.lane] && lanes_past(taker, any) == warp->valid;
}

// Returns false if the effort has run out.
static bool blame_faulted(Taker *taker, Thread any, Blame *blame) {
  const Blame *lead = &taker->result.lead;
  // A failed assertion or a trap convicts the active lanes, at no cost.
  const bool is_free = lead->kind == BLAME_ASSERTION || lead->kind == BLAME_TRAP;
  if (!is_free && !may_look(taker)) return false;
  if (!is_free && is_leads_twin(taker, any)) {
    Access access;
    if (!find_access(taker, any, any.warp->valid, &access)) return false;
    *blame = blame_twin(lead, any, &access);
    if (blame->is_certain) return true;
  }
  if (!is_free && !take_one(&taker->reads_left)) return false;
  *blame = blame_warp(taker->analysis, taker->gpu, any);
  return true;
}

static void count_faulted(Taker *taker, const Warp *first) {
  const GpuState *gpu = taker->gpu;
  for (const Warp *warp = first; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!faults_are_alike(warp, first)) continue;
    Blame blame = taker->result.lead;
    if (warp != first && !blame_faulted(taker, gpu_state_thread(gpu, warp, warp_leader(warp)), &blame)) {
      taker->result.warps_left++;
      continue;
    }
    taker->draft->is_certain &= blame.is_certain;
    note_bad_memory(taker, &blame);
    add_culprits(taker, &blame);
  }
}

// Memory that cannot be read may only be missing from a dump, or be the host's. So it counts as unmapped on a
// page where a fault has shown that, and live also near one.
static bool is_known_bad(const Taker *taker, uint64_t address) {
  size_t unused;
  return taker->analysis->is_live
             ? index_find(&taker->bad_neighbourhoods, address >> NEIGHBOURHOOD_BITS, &unused)
             : index_find(&taker->bad_pages, address >> LARGE_PAGE_BITS, &unused);
}

static void judge_accomplice(Taker *taker, Blame *blame, LaneMask lanes) {
  const Blame *lead = &taker->result.lead;
  const bool trusts_memory = lead->access.lanes[next_lane(lead->guilty, 0)].rests_on_memory;
  bool is_in_doubt = false;
  size_t unused;
  EACH_LANE (lane, lanes) {
    const LaneAccess *access = &blame->access.lanes[lane];
    const bool is_absent = access->verdict == LANE_ABSENT;
    const bool is_wrong = access->verdict == LANE_MISALIGNED || access->verdict == LANE_OUT_OF_RANGE ||
                          (is_absent && is_known_bad(taker, access->raw));
    if (is_wrong && (trusts_memory || !access->rests_on_memory))
      blame->guilty |= lane_bit(lane);
    else if (is_absent && index_find(&taker->bad_neighbourhoods, access->raw >> NEIGHBOURHOOD_BITS, &unused))
      is_in_doubt = true;
  }
  taker->result.warps_left += is_in_doubt;
}

static void count_accomplices(Taker *taker) {
  const GpuState *gpu = taker->gpu;
  const Blame *lead = &taker->result.lead;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (warp->fault.code || warp->grid != lead->any.warp->grid) continue;
    Blame blame = {.kind = BLAME_ADDRESS,
                   .any = gpu_state_thread(gpu, warp, warp_leader(warp)),
                   .operand = lead->operand};
    if (!may_look(taker)) {
      taker->result.warps_left++;
      continue;
    }
    const LaneMask lanes = lanes_past(taker, blame.any);
    if (!lanes) continue;
    if (find_access(taker, blame.any, lanes, &blame.access))
      judge_accomplice(taker, &blame, lanes);
    else
      taker->result.warps_left++;
    add_culprits(taker, &blame);
  }
}

// Without memory to check against, the lead is only a guess, and so would every accomplice be.
static bool can_have_accomplices(const Taker *taker) {
  const Blame *lead = &taker->result.lead;
  if (lead->kind != BLAME_ADDRESS || !lane_has_address(&lead->access.lanes[next_lane(lead->guilty, 0)]))
    return false;
  return lead->is_certain || taker->analysis->is_live;
}

Census take_census(CodeAnalysis *analysis, const GpuState *gpu, const Warp *first, Effort effort,
                   Draft *draft) {
  Taker taker = {
      .analysis = analysis,
      .gpu = gpu,
      .draft = draft,
      .result = {.lead = blame_warp(analysis, gpu, gpu_state_thread(gpu, first, warp_leader(first)))},
      .looks_left = effort == EFFORT_GLANCE ? GLANCE_WARPS : SIZE_MAX,
      .reads_left = effort != EFFORT_ALL && analysis->is_live ? USUAL_READ_WARPS : SIZE_MAX,
      .can_derive = true};
  const size_t before = draft->culprits.count;
  rematerialiser_init(&taker.rematerialiser, (CodeAnalysis){.inspector = analysis->inspector,
                                                            .saved_sass = analysis->saved_sass,
                                                            .progress = analysis->progress,
                                                            .is_live = analysis->is_live});
  count_faulted(&taker, first);
  if (can_have_accomplices(&taker)) count_accomplices(&taker);
  rematerialiser_deinit(&taker.rematerialiser);
  taker.result.has_run_out = !taker.looks_left || !taker.reads_left || progress_cancelled(analysis->progress);
  index_free(&taker.bad_pages);
  index_free(&taker.bad_neighbourhoods);
  culprits_sort(draft->culprits.items + before, draft->culprits.count - before);
  return taker.result;
}
